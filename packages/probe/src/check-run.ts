import type { TaskOptions } from "@diag/calls";
import { DiagError, validate } from "@diag/calls";
import * as z from "zod";
import { digestStep, type StepDigest } from "./analyse/digest.ts";
import { verdictOf } from "./analyse/verdict.ts";
import { digestRun } from "./digest-run.ts";
import { type FindingKind, findingKindSchema, type RunCheck } from "./model/results.ts";
import type { StepLocation } from "./model/run-layout.ts";
import { listSteps, openRun } from "./read/run.ts";
import { StepReader } from "./step-reader.ts";
import type { StoreOptions } from "./store/open-store.ts";

/** The options of `checkRun`. */
export interface CheckRunOptions extends StoreOptions, TaskOptions {
  /** Keys to leave out, such as a reference picture that is meant to be the same on all ranks. */
  readonly ignoreKeys?: readonly string[] | undefined;
  /** Kinds of finding to leave out. */
  readonly skip?: readonly FindingKind[] | undefined;
}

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
 * const { findings } = await checkRun("runs/fox");
 * console.log(findings[0]?.firstStep);
 */
export async function checkRun(run: string, options: CheckRunOptions = {}): Promise<RunCheck> {
  const { ignoreKeys, skip } = validate(optionsSchema, options, "checkRun", "invalid_option");
  const store = await openRun(run, options);
  const reader = new StepReader(store, { dryRun: { ranges: [] }, signal: options.signal });
  const unmatched = new Set(ignoreKeys);
  const digest = async (location: StepLocation): Promise<StepDigest> => {
    const { merged, sighting } = await reader.sight(location);
    for (const { key } of merged.keys) unmatched.delete(key);
    return digestStep({ ...merged, keys: merged.keys.filter(({ key }) => !ignoreKeys.includes(key)) }, sighting);
  };
  const awaitsRanks = !skip.includes("silent_rank");
  const digests = await digestRun(await listSteps(store), digest, { ...options, label: "Checking", awaitsRanks });
  const result = verdictOf(digests, { skip });
  if (result.ranks.length === 0) {
    const unreadable = result.warnings.find(({ code }) => code === "unreadable_record");
    throw new DiagError("empty_run", unreadable?.message ?? `${run}: holds no record yet`);
  }
  const unused = [...unmatched].map((key) => ({
    code: "unknown_key",
    message: `The run has no key "${key}" to ignore.`,
  }));
  return { ...result, warnings: [...result.warnings, ...unused] };
}
