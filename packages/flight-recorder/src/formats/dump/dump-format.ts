import type { Format, Glimpse } from "@diag/io";
import type { Dump } from "../../model/dump.ts";
import type { DumpBuilder } from "./dump-builder.ts";

export interface DumpFormat extends Format {
  /** Weaker than `recognise`, for a file that is named like a dump: one that is cut short may show no more. */
  mayBe(glimpse: Glimpse): boolean;
  read(bytes: Uint8Array, builder: DumpBuilder): Dump;
}
