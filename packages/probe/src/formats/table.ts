import type { Format } from "@diag/io";
import type { ImportFormat } from "./import-format.ts";
import { RUN } from "./run/run.ts";
import { SCEPTER } from "./scepter.ts";
import { TENSORBOARD } from "./tensorboard/board.ts";

/** Other tools' output, which `importRun` turns into a run. */
export const IMPORT_FORMATS: readonly ImportFormat[] = [TENSORBOARD, SCEPTER];

/** All that probe reads: first its own runs, and then what it imports. */
export const FORMATS: readonly Format[] = [RUN, ...IMPORT_FORMATS];
