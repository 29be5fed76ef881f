import { DiagError, validate, withWarnings } from "@diag/calls";
import type { Input } from "@diag/io";
import { isInput } from "./formats/read-run.ts";
import type { Comparison } from "./model/comparison.ts";
import type { CompareOptions } from "./model/options/compare-options.ts";
import { optionsSchema } from "./model/options/compare-options.ts";
import type { NamedTensors } from "./model/run.ts";
import { runComparison, type SideInputs } from "./run-comparison.ts";

/** As in Node, but files are given as sources and folders. */
export type CoreCompareOptions = Omit<CompareOptions, keyof SideInputs> & SideInputs;

/**
 * Compares two runs tensor by tensor, finds the first that diverges, and says what happened to it. Each run is
 * a folder of dumps, a tensor file, an archive of either, or tensors in memory. It fails as the call in Node does.
 *
 * @example
 * const { verdict } = await compareDumps(memorySource("old.pt", oldBytes), memorySource("new.pt", newBytes));
 */
export async function compareDumps(
  baseline: Input | NamedTensors,
  target: Input | NamedTensors,
  { noiseFrom, overrideConfig, tokenizer, ...options }: CoreCompareOptions = {},
): Promise<Comparison> {
  const files = { noiseFrom, overrideConfig, tokenizer };
  const paths = Object.entries(files).flatMap(([name, input]) => {
    if (input === undefined || isInput(input)) return input ? [[name, input.path]] : [];
    throw new DiagError("invalid_option", `compareDumps: ${name} must be a source or a folder`);
  });
  const valid = validate(optionsSchema, { ...options, ...Object.fromEntries(paths) }, "compareDumps", "invalid_option");
  const noThreads = { code: "no_workers", message: "The core has no threads, so `workers` was ignored." };
  return withWarnings(await runComparison({ baseline, target, ...files }, valid), valid.workers > 1 ? [noThreads] : []);
}
