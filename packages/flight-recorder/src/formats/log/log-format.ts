import type { TaskOptions } from "@diag/calls";
import type { Format, Glimpse, Source } from "@diag/io";
import type { LogFile } from "../../model/testimony.ts";

export interface LogFormat extends Format {
  /** Weaker than `recognise`, since a log's first lines seldom show anything. `isNamed` if the user gave this very file. */
  mayBe(glimpse: Glimpse, isNamed: boolean): boolean;
  read(source: Source, task: TaskOptions): Promise<LogFile>;
}
