import { validate } from "@diag/calls";
import type { Input } from "@diag/io";
import * as z from "zod";
import { eachRun } from "./each-run.ts";
import { findRuns, type Request } from "./find-runs.ts";
import { type InputOptions, inputShape } from "./input-options.ts";
import type { Report } from "./model/report.ts";
import { withRequest } from "./open-request.ts";
import { reportKernels } from "./report-kernels.ts";
import { type AnalysisOptions, type AnalysisSettings, analysisShape } from "./report-run.ts";

/** The options of `reportTrace`. */
export interface ReportOptions extends InputOptions, AnalysisOptions {}

// A page has room for the whole pictures of so many runs. More runs share that room.
const FULL_PICTURES = 2;

const optionsSchema = z.strictObject({ ...inputShape, ...analysisShape });

/**
 * Says where each run in `input` stalls, and why. `input` holds raw traces, a record stream or a viewer directory,
 * and may be an archive. A damaged file among good ones is left out, with a warning that names it.
 *
 * @example
 * const { runs } = await reportTrace(memorySource("capture.tar.gz", bytes));
 * console.log(runs[0]?.verdict.sentence, runs[0]?.instructions[0]?.isa);
 */
export async function reportTrace(input: Input, options: ReportOptions = {}): Promise<Report> {
  const settings = validate(optionsSchema, options, "reportTrace", "invalid_option");
  return withRequest(input, settings, (request) => reportRequest(request, settings));
}

export async function reportRequest(request: Request, settings: AnalysisSettings): Promise<Report> {
  const found = await findRuns({ ...request, onlyCodeThatRan: true, takesTotals: true });
  const pictureShare = Math.min(FULL_PICTURES / found.runs.length, 1);
  const { runs, warnings } = await eachRun(found, async (run) =>
    (await reportKernels(run, request, { ...settings, pictureShare })).map(({ report }) => report),
  );
  return { schema: { name: "diag.att.report", version: 1 }, runs: runs.flat(), warnings };
}
