// The functions of the core, over paths.
import { validate } from "@diag/calls";
import * as z from "zod";
import { checkRequest } from "../check-trace.ts";
import { diffRequests, gateShape } from "../diff-traces.ts";
import { listRequest } from "../list-runs.ts";
import type { Check } from "../model/check.ts";
import type { Diff } from "../model/diff.ts";
import type { Report } from "../model/report.ts";
import type { RunList } from "../model/run-list.ts";
import { type AnalysisOptions, analysisShape } from "../report-run.ts";
import { reportRequest } from "../report-trace.ts";
import { type InputOptions, inputShape, pathSchema } from "./input-options.ts";
import { withRequest } from "./open-request.ts";

/** The options of `reportTrace`. */
export interface ReportOptions extends InputOptions, AnalysisOptions {
  /** Folders from which source files may be read for the page. A viewer directory's own copies always are. */
  readonly sourceRoots?: readonly string[] | undefined;
}

/** The options of `diffTraces`. */
export interface DiffOptions extends ReportOptions {
  /** Input options that differ for the candidate, such as its own `codeIndex` or `dispatch`. */
  readonly candidate?: InputOptions | undefined;
  /** Fails the `gate` when the candidate is slower by more than this, and by more than the noise, or a side is unfit to tell. */
  readonly failAbovePercent?: number | undefined;
}

const inputSchema = z.strictObject(inputShape);
const reportOptions = inputSchema.extend({ ...analysisShape, sourceRoots: z.array(pathSchema).optional() });
const diffOptions = reportOptions.extend({ ...gateShape, candidate: inputSchema.optional() });

/**
 * Says where each run in `input` stalls, and why. `input` is a folder of raw traces, a record stream, a viewer
 * directory, an archive of those, or `-`. A damaged file among good ones is left out, with a warning that names it.
 *
 * @example
 * const { runs } = await reportTrace("ui_output_agent_19276_dispatch_18");
 * console.log(runs[0]?.verdict.sentence, runs[0]?.instructions[0]?.isa);
 */
export async function reportTrace(input: string, options: ReportOptions = {}): Promise<Report> {
  const settings = validate(reportOptions, options, "reportTrace", "invalid_option");
  return withRequest(input, settings, (request) => reportRequest(request, settings));
}

/**
 * Says whether a change helped, and which instructions grew and shrank. Each input must hold one run, or the options
 * must choose one (`several_runs`), and that run must have traced waves (`no_waves`).
 *
 * @example
 * const diff = await diffTraces("before", "after", { failAbovePercent: 5 });
 * console.log(diff.sentence, diff.gate?.outcome);
 */
export async function diffTraces(baseline: string, candidate: string, options: DiffOptions = {}): Promise<Diff> {
  const settings = validate(diffOptions, options, "diffTraces", "invalid_option");
  return withRequest(baseline, settings, (before) =>
    withRequest(candidate, { ...settings, ...settings.candidate }, (after) => diffRequests(before, after, settings)),
  );
}

/**
 * Reads every run in `input` whole, validates a viewer directory by the viewer's rules, and explains a capture that
 * is of no use. Input that cannot be read at all is an error, as for the other functions.
 *
 * @example
 * const { ok, runs } = await checkTrace("capture");
 * if (!ok) console.log(runs.flatMap((run) => run.problems));
 */
export async function checkTrace(input: string, options: InputOptions = {}): Promise<Check> {
  return withRequest(input, validate(inputSchema, options, "checkTrace", "invalid_option"), checkRequest);
}

/**
 * Lists the runs in `input`: one for each dispatch of each process and GPU.
 *
 * @example
 * for (const { dispatch, kernels } of (await listRuns("capture")).runs) console.log(dispatch, kernels);
 */
export async function listRuns(input: string, options: InputOptions = {}): Promise<RunList> {
  return withRequest(input, validate(inputSchema, options, "listRuns", "invalid_option"), listRequest);
}
