import type { TaskOptions } from "@diag/calls";
import { DiagError, type OptionNames, optionWarnings, TASK_OPTIONS, validate, withWarnings } from "@diag/calls";
import { type Input, withArchives } from "@diag/io";
import * as z from "zod";
import type { Hasher } from "./analyse/pixels/appearance.ts";
import type { StepDigest } from "./analyse/steps/digest.ts";
import { digestRun } from "./digest-run.ts";
import { dryReader } from "./draft-pending.ts";
import { listSteps, runIn } from "./formats/run/run.ts";
import { type FindingKind, findingKindSchema, type RunCheck } from "./model/results.ts";
import type { StepLocation } from "./model/run-layout.ts";
import type { ReadableStore } from "./model/store.ts";
import { judgeStep } from "./rules/judge-step.ts";
import { verdictOf } from "./rules/verdict.ts";

/** The options of `checkRun`. */
export interface CheckOptions extends TaskOptions {
  /** Keys to leave out, such as a reference picture that is meant to be the same on all ranks. */
  readonly ignoreKeys?: readonly string[] | undefined;
  /** Kinds of finding to leave out. */
  readonly skip?: readonly FindingKind[] | undefined;
}

export const CHECK_OPTIONS: OptionNames<CheckOptions> = { ...TASK_OPTIONS, ignoreKeys: true, skip: true };

const optionsSchema = z.object({
  ignoreKeys: z.array(z.string()).default([]),
  skip: z.array(findingKindSchema).default([]),
});

/**
 * Finds the first step with NaN or Inf, exploded, blank or collapsed pictures, identical samples on different ranks, a
 * rank that drifts from the others, or a silent rank. It looks into raw tensors too, and changes nothing. With no
 * finding, `status` is "healthy" only if all of the run could be checked.
 *
 * @example
 * const { findings } = await checkRun(memoryFolder("fox", files));
 * console.log(findings[0]?.firstStep);
 */
export async function checkRun(run: Input, options: CheckOptions = {}): Promise<RunCheck> {
  const check = await withArchives([run], options, async ([input]) =>
    checkStore(await runIn(input, options.signal), options),
  );
  return withWarnings(check, optionWarnings("checkRun", options, CHECK_OPTIONS));
}

export async function checkStore(store: ReadableStore, options: CheckOptions, hasher?: Hasher): Promise<RunCheck> {
  const { ignoreKeys, skip } = validate(optionsSchema, options, "checkRun", "invalid_option");
  const reader = dryReader(store, options.signal, hasher);
  const unmatched = new Set(ignoreKeys);
  const digest = async (location: StepLocation): Promise<StepDigest> => {
    const { merged, sighting } = await reader.sight(location);
    for (const { key } of merged.keys) unmatched.delete(key);
    return judgeStep({ ...merged, keys: merged.keys.filter(({ key }) => !ignoreKeys.includes(key)) }, sighting);
  };
  const awaitsRanks = !skip.includes("silent_rank");
  const digests = await digestRun(await listSteps(store), digest, { ...options, label: "Checking", awaitsRanks });
  const result = verdictOf(digests, { skip });
  if (result.ranks.length === 0) {
    const unreadable = result.warnings.find(({ code }) => code === "unreadable_record");
    throw new DiagError("empty_run", unreadable?.message ?? `${store.location}: holds no record yet`);
  }
  const unused = [...unmatched].map((key) => ({
    code: "unknown_key",
    message: `The run has no key "${key}" to ignore.`,
  }));
  return { ...result, warnings: [...result.warnings, ...unused] };
}
