import { DiagError, validate } from "@diag/errors";
import type { TaskOptions } from "@diag/tasks";
import * as z from "zod";
import { digestStep, type StepDigest } from "./analyse/digest.ts";
import { doubtsOf, findingsOf } from "./analyse/findings.ts";
import { type FindingKind, findingKindSchema, type RunCheck } from "./model/results.ts";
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
 * Finds the first step with NaN or Inf, blank or collapsed pictures, identical samples on different ranks, a rank
 * that drifts from the others, or a silent rank. It looks into raw tensors too, and changes nothing.
 *
 * @example
 * const { findings } = await checkRun("runs/fox");
 * console.log(findings[0]?.firstStep);
 */
export async function checkRun(run: string, options: CheckRunOptions = {}): Promise<RunCheck> {
  const { ignoreKeys, skip } = validate(optionsSchema, options, "checkRun", "invalid_option");
  const store = await openRun(run, options);
  const reader = new StepReader(store, { dryRun: true, signal: options.signal });
  const locations = await listSteps(store);
  const digests: StepDigest[] = [];
  const ranks = new Set<number>();
  for (const location of locations) {
    options.onProgress?.({ label: "Checking", done: digests.length, total: locations.length });
    const merged = await reader.read(location);
    for (const rank of merged.ranks) ranks.add(rank);
    digests.push(digestStep({ ...merged, keys: merged.keys.filter(({ key }) => !ignoreKeys.includes(key)) }));
  }
  const warnings = doubtsOf(digests);
  if (ranks.size === 0) throw new DiagError("empty_run", warnings[0]?.message ?? `${run}: holds no record yet`);
  return {
    schema: { name: "diag.probe.check", version: 1 },
    steps: digests.length,
    ranks: [...ranks].sort((a, b) => a - b),
    findings: findingsOf(digests).filter(({ kind }) => !skip.includes(kind)),
    warnings,
  };
}
