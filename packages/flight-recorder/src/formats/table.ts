import type { Format } from "@diag/io";
import { BUNDLE } from "./bundle.ts";
import type { DumpFormat } from "./dump/dump-format.ts";
import { JSON_DUMP } from "./dump/json-dump.ts";
import { PICKLE_DUMP } from "./dump/pickle-dump.ts";
import { LOG } from "./log/log.ts";
import type { LogFormat } from "./log/log-format.ts";
import { RAS_JSON } from "./log/ras-json.ts";

/** The formats in which one rank's dump may come. */
export const DUMP_FORMATS: readonly DumpFormat[] = [PICKLE_DUMP, JSON_DUMP];

/** What tells of a job besides its dumps. The first that a file may be reads it. */
export const LOG_FORMATS: readonly LogFormat[] = [RAS_JSON, LOG];

/** All that `analyzeDumps` reads. */
export const FORMATS: readonly Format[] = [...DUMP_FORMATS, BUNDLE, ...LOG_FORMATS];
