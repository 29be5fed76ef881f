import { createPacer, validate } from "@diag/calls";
import { compareBundle } from "./analyse/compare-bundle.ts";
import { conclude } from "./analyse/conclude.ts";
import { describeSetup } from "./analyse/describe-setup.ts";
import { fingerprintOf } from "./analyse/fingerprint.ts";
import { openMatchedRuns } from "./analyse/matched-runs.ts";
import { revisitFailures } from "./analyse/revisit-failures.ts";
import { compareInWorkers } from "./compare-in-workers.ts";
import type { Comparison } from "./model/comparison.ts";
import { indexes } from "./model/number-lists.ts";
import type { TensorResult } from "./model/tensor-result.ts";
import { runPaced } from "./model/work.ts";
import { type CompareOptions, optionsSchema } from "./options/compare-options.ts";
import { applyPreset } from "./options/settings.ts";
import type { RunInput } from "./read/read-run.ts";

/**
 * Compares two runs tensor by tensor, finds the first that diverges, and says what happened to it. Each run is
 * a folder of dumps, a tensor file, a checkpoint, or tensors in memory. Tensors are streamed, never loaded whole.
 *
 * A damaged file fails only its own tensor. The call rejects, with a `code`, if an option is wrong or a run has
 * nothing to read: `invalid_option`, `not_found`, `no_dumps`, `ambiguous_folder`, `wrong_format` and the like.
 *
 * @example
 * const { exitCode, firstDivergent } = await compareDumps("dumps/tp1", "dumps/tp2", { threshold: 1e-4 });
 * if (firstDivergent) console.log(firstDivergent.name, firstDivergent.diagnosis?.description);
 */
export async function compareDumps(
  baseline: RunInput,
  target: RunInput,
  options: CompareOptions = {},
): Promise<Comparison> {
  const { shard, workers, signal, onProgress, ...given } = validate(
    optionsSchema,
    options,
    "compareDumps",
    "invalid_option",
  );
  signal?.throwIfAborted();
  const [inputs, config, pace] = [{ baseline, target }, applyPreset(given), createPacer(signal)];
  const matched = await openMatchedRuns(inputs, config);
  try {
    const { index, count } = { index: shard?.index || shard?.count || 1, count: shard?.count ?? 1 };
    const isOwn = (position: number): boolean => position % count === index - 1;
    const positions = indexes(matched.bundles.length).filter(isOwn);
    const bundles = matched.bundles.filter((_, position) => isOwn(position));
    let done = 0;
    const advance = (): void => onProgress?.({ label: "Comparing tensors", done: ++done, total: bundles.length });

    const results: TensorResult[] =
      workers > 1 ? await compareInWorkers({ inputs, config, positions }, workers, signal, advance) : [];
    for (const bundle of bundles.slice(results.length)) {
      results.push(await runPaced(compareBundle(matched, bundle), pace));
      matched.release();
      advance();
    }
    const evidence = await runPaced(revisitFailures(matched, bundles, results), pace);
    const tensorCount = matched.bundles.length;
    const part = shard && { index, count, fingerprint: fingerprintOf(matched, config), tensorCount };
    return conclude(await describeSetup(matched, inputs, config), results, evidence, part);
  } finally {
    matched.release();
  }
}
