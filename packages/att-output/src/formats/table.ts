import { SAMPLES_FILE } from "./csv/samples-file.ts";
import { STATS_FILE } from "./csv/stats-file.ts";
import { TIMINGS_ONLY } from "./csv/timings-only.ts";
import { RAW_TRACES } from "./raw/raw-traces.ts";
import type { RunFormat } from "./reading.ts";
import { RECORD_STREAM } from "./records/record-stream.ts";
import { VIEWER_DIRECTORY } from "./viewer/viewer-directory.ts";

/** A folder is read as the first of these that it holds, since the later ones may have been made from it. */
export const RUN_FORMATS: readonly RunFormat[] = [
  RAW_TRACES,
  VIEWER_DIRECTORY,
  RECORD_STREAM,
  STATS_FILE,
  SAMPLES_FILE,
  TIMINGS_ONLY,
];
