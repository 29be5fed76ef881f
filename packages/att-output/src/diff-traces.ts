import { DiagError, validate, withWarnings } from "@diag/calls";
import type { Input } from "@diag/io";
import * as z from "zod";
import { findRuns, onlyRun, type Request } from "./find-runs.ts";
import { type InputOptions, inputShape } from "./input-options.ts";
import type { Diff } from "./model/diff.ts";
import type { AnalysedRun } from "./model/report.ts";
import { withRequest } from "./open-request.ts";
import { reportChosenKernel } from "./report-kernels.ts";
import { type AnalysisOptions, type AnalysisSettings, analysisShape } from "./report-run.ts";
import { judgeDiff } from "./rules/judge-diff.ts";

/** The options of `diffTraces`. */
export interface DiffOptions extends InputOptions, AnalysisOptions {
  /** Input options that differ for the candidate, such as its own `codeIndex` or `dispatch`. */
  readonly candidate?: InputOptions | undefined;
  /** Fails the `gate` when the candidate is slower by more than this, and by more than the noise, or a side is unfit to tell. */
  readonly failAbovePercent?: number | undefined;
}

export const gateShape = { failAbovePercent: z.number().min(0).optional() };

const optionsSchema = z.strictObject({
  ...inputShape,
  ...analysisShape,
  ...gateShape,
  candidate: z.strictObject(inputShape).optional(),
});

/**
 * Says whether a change helped, and which instructions grew and shrank. Each input must hold one run, or the options
 * must choose one (`several_runs`), and that run must have traced waves (`no_waves`).
 *
 * @example
 * const diff = await diffTraces(memoryFolder("before", oldFiles), memoryFolder("after", newFiles));
 * console.log(diff.sentence);
 */
export async function diffTraces(baseline: Input, candidate: Input, options: DiffOptions = {}): Promise<Diff> {
  const settings = validate(optionsSchema, options, "diffTraces", "invalid_option");
  return withRequest(baseline, settings, (before) =>
    withRequest(candidate, { ...settings, ...settings.candidate }, (after) => diffRequests(before, after, settings)),
  );
}

export async function diffRequests(
  baseline: Request,
  candidate: Request,
  settings: AnalysisSettings & Pick<DiffOptions, "failAbovePercent">,
): Promise<Diff> {
  const [before, after] = [await analyseSide(baseline, settings), await analyseSide(candidate, settings)];
  return { schema: { name: "diag.att.diff", version: 1 }, ...judgeDiff(before, after, settings.failAbovePercent) };
}

async function analyseSide(request: Request, settings: AnalysisSettings): Promise<AnalysedRun> {
  const { runs, skipped } = await findRuns({ ...request, onlyCodeThatRan: true });
  const { report, listing } = await reportChosenKernel(onlyRun(request.input, runs, "a diff"), request, settings);
  if (report.totals.instructions > 0) return { report: withWarnings(report, skipped), listing };
  const cause = "has no traced instructions to compare. `diag att check` tells why";
  throw new DiagError("no_waves", `${request.input.path}: ${cause}`);
}
