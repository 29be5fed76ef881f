import { validate } from "@diag/calls";
import * as z from "zod";
import { type InputOptions, inputShape } from "./input-options.ts";
import type { Report } from "./model/report.ts";
import { eachRun } from "./read/each-run.ts";
import { findRuns } from "./read/find-runs.ts";
import { type AnalysisOptions, analysisShape, reportRun } from "./report-run.ts";

/** The options of `reportTrace`. */
export interface ReportOptions extends InputOptions, AnalysisOptions {}

const optionsSchema = z.strictObject({ ...inputShape, ...analysisShape });

/**
 * Says where each run in `input` stalls, and why. `input` is a folder of raw traces, a record stream or a viewer
 * directory. A damaged file among good ones is left out, with a warning that names it.
 *
 * @example
 * const { runs } = await reportTrace("ui_output_agent_19276_dispatch_18");
 * console.log(runs[0]?.verdict.sentence, runs[0]?.instructions[0]?.isa);
 */
export async function reportTrace(input: string, options: ReportOptions = {}): Promise<Report> {
  const settings = validate(optionsSchema, options, "reportTrace", "invalid_option");
  const reported = await eachRun(
    await findRuns(input, settings),
    async (run) => (await reportRun(run, settings)).report,
  );
  return { schema: { name: "diag.att.report", version: 1 }, ...reported };
}
