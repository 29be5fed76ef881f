// The calls that only read a run, with a path or a URL in place of a source.
import { optionWarnings, withWarnings } from "@diag/calls";
import { CHECK_OPTIONS, type CheckOptions, checkStore } from "../check-run.ts";
import type { MergedStep } from "../model/merged-step.ts";
import type { RunCheck } from "../model/results.ts";
import { notEncodedInPlace, readStepWith, STEP_OPTIONS, type StepOptions } from "../read-step.ts";
import { followRun } from "./follow-run.ts";
import { withRun } from "./store/open-run.ts";
import { STORE_OPTIONS, type StoreOptions } from "./store/open-store.ts";
import { encodingReader } from "./write/encode-pending.ts";
import { nodeHasher } from "./write/hasher.ts";

/** The options of `checkRun`. */
export interface CheckRunOptions extends StoreOptions, CheckOptions {
  /** Wait for the run, and check it while it grows, up to the first finding. If `signal` aborts first, give the answer so far. */
  readonly follow?: boolean | undefined;
}

/** The options of `readStep`. */
export interface ReadStepOptions extends StoreOptions, StepOptions {}

/**
 * Finds the first bad step: NaN or Inf, a loss that diverges or spikes, values that explode, vanish or freeze, bad
 * pictures, and ranks that repeat, drift or fall silent. It looks into raw tensors too, and changes nothing. With no
 * finding, `status` is "healthy" only if all of the run could be checked.
 *
 * @example
 * const { findings } = await checkRun("runs/fox");
 * console.log(findings[0]?.firstStep);
 */
export async function checkRun(run: string, options: CheckRunOptions = {}): Promise<RunCheck> {
  const warnings = optionWarnings("checkRun", options, { ...STORE_OPTIONS, ...CHECK_OPTIONS, follow: true });
  if (options.follow) return withWarnings(await followRun(run, options), warnings);
  return withWarnings(await withRun(run, options, (store) => checkStore(store, options, nodeHasher)), warnings);
}

/**
 * One step of a run, merged over its ranks. "last" is the step that the phase's pointer names, or else its newest.
 * Raw tensors of that step are encoded first.
 *
 * @example
 * const { keys } = await readStep("runs/fox", "last");
 * console.log(Object.fromEntries(keys.map(({ key, logValue }) => [key, logValue])));
 */
export async function readStep(run: string, step: number | "last", options: ReadStepOptions = {}): Promise<MergedStep> {
  const warnings = optionWarnings("readStep", options, { ...STORE_OPTIONS, ...STEP_OPTIONS });
  return withRun(run, options, async (store) => {
    const merged = await readStepWith(encodingReader(store, options), step, options);
    return withWarnings(merged, [...warnings, ...(store.hasChanges ? [notEncodedInPlace(run)] : [])]);
  });
}
