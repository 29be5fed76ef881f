import type { Format } from "@diag/io";
import type { ResultsFormat } from "./format.ts";
import { hyperfine } from "./hyperfine.ts";
import { pyperf } from "./pyperf.ts";
import { printedReport } from "./report.ts";
import { savedRun } from "./saved-run.ts";
import { skybison } from "./skybison.ts";

export const RESULTS_FORMATS: readonly ResultsFormat[] = [savedRun, printedReport, hyperfine, pyperf, skybison];

/** The files of results that can be compared and followed. */
export const FORMATS: readonly Format[] = RESULTS_FORMATS;
