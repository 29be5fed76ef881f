import { DiagError, validate } from "@diag/calls";
import * as z from "zod";
import { compareRuns } from "./analyse/compare-runs.ts";
import { type InputOptions, inputShape } from "./input-options.ts";
import type { Diff } from "./model/diff.ts";
import type { AnalysedRun } from "./model/report.ts";
import { findRuns, onlyRun } from "./read/find-runs.ts";
import { type AnalysisOptions, type AnalysisSettings, analysisShape, reportRun } from "./report-run.ts";

/** The options of `diffTraces`. */
export interface DiffOptions extends InputOptions, AnalysisOptions {
  /** Input options that differ for the candidate, such as its own `codeIndex` or `dispatch`. */
  readonly candidate?: InputOptions | undefined;
  /** Fails the `gate` when the candidate is slower by more than this, and by more than the noise, or a side is unfit to tell. */
  readonly failAbovePercent?: number | undefined;
}

const optionsSchema = z.strictObject({
  ...inputShape,
  ...analysisShape,
  candidate: z.strictObject(inputShape).optional(),
  failAbovePercent: z.number().min(0).optional(),
});

/**
 * Says whether a change helped, and which instructions grew and shrank. Each input must hold one run, or the options
 * must choose one (`several_runs`), and that run must have traced waves (`no_waves`).
 *
 * @example
 * const diff = await diffTraces("before", "after", { failAbovePercent: 5 });
 * console.log(diff.sentence, diff.gate?.outcome);
 */
export async function diffTraces(baseline: string, candidate: string, options: DiffOptions = {}): Promise<Diff> {
  const settings = validate(optionsSchema, options, "diffTraces", "invalid_option");
  const before = await analyseSide(baseline, settings);
  const after = await analyseSide(candidate, { ...settings, ...settings.candidate });
  return { schema: { name: "diag.att.diff", version: 1 }, ...compareRuns(before, after, settings.failAbovePercent) };
}

async function analyseSide(input: string, settings: InputOptions & AnalysisSettings): Promise<AnalysedRun> {
  const side = await reportRun(onlyRun(input, await findRuns(input, settings), "a diff"), settings);
  if (side.report.totals.instructions > 0) return side;
  throw new DiagError("no_waves", `${input}: has no traced instructions to compare. \`diag att check\` tells why`);
}
