import type { Format } from "@diag/io";
import { BUNDLE } from "./bundle.ts";
import type { DumpFormat } from "./dump/dump-format.ts";
import { JSON_DUMP } from "./dump/json-dump.ts";
import { PICKLE_DUMP } from "./dump/pickle-dump.ts";

/** The formats in which one rank's dump may come. */
export const DUMP_FORMATS: readonly DumpFormat[] = [PICKLE_DUMP, JSON_DUMP];

/** All that `analyzeDumps` reads. */
export const FORMATS: readonly Format[] = [...DUMP_FORMATS, BUNDLE];
