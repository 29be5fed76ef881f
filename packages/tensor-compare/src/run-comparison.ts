import { createPacer } from "@diag/calls";
import { type Input, onlyFile } from "@diag/io";
import { describeSetup, type FindTokenizer } from "./analyse/describe/describe-setup.ts";
import { fingerprintOf } from "./fingerprint.ts";
import { isInput, type RunSource } from "./formats/read-run.ts";
import { readTokenizer } from "./formats/tokenizer.ts";
import type { Comparison } from "./model/comparison.ts";
import { indexes } from "./model/number-lists.ts";
import type { Config, ValidOptions } from "./model/options/compare-options.ts";
import { applyPreset, compileSettings } from "./model/options/settings.ts";
import type { Pair } from "./model/pair.ts";
import { mapPair } from "./model/pair.ts";
import type { TensorResult } from "./model/tensor-result.ts";
import { runPaced } from "./model/work.ts";
import { type RunSources, withMatchedRuns, withOpened } from "./open-runs.ts";
import { compareBundle } from "./rules/compare-bundle.ts";
import { conclude } from "./rules/conclude.ts";
import { revisitFailures } from "./rules/revisit-failures.ts";
import { suspectsAmong } from "./rules/weigh/weigh-errors.ts";

/** The options that name files, as inputs. */
export interface SideInputs {
  /** A second run of the baseline. Each tensor in it may then differ ten times as much as it does there. */
  readonly noiseFrom?: Input | undefined;
  /** A YAML file with dims overrides, under `overrides`. */
  readonly overrideConfig?: Input | undefined;
  /** A `tokenizer.json`, or its folder, for the token tables. */
  readonly tokenizer?: Input | undefined;
}

/** All that another thread needs to arrive at the same bundles in the same order. */
export interface Job {
  readonly sources: RunSources;
  readonly config: Config;
  readonly fileOverrides: Config["overrides"];
  /** Which bundles to compare. */
  readonly positions: readonly number[];
}

/** What only Node can do. */
export interface Machine {
  /** Gives the results in the order of `positions`. */
  compareInWorkers(
    job: Job,
    threads: number,
    signal: AbortSignal | undefined,
    onResult: () => void,
  ): Promise<TensorResult[]>;
  /** What lies at a path that a dump names, if anything. */
  inputAt(path: string): Input | undefined;
  absolutePath(path: string): string;
}

export function runComparison(
  inputs: Pair<RunSource> & SideInputs,
  { shard, workers, signal, onProgress, ...given }: ValidOptions,
  machine?: Machine,
): Promise<Comparison> {
  const list = [inputs.baseline, inputs.target, inputs.noiseFrom, inputs.overrideConfig, inputs.tokenizer] as const;
  return withOpened(list, { signal, onProgress }, async ([baseline, target, noise, overrides, tokenizer]) => {
    const [sources, config, pace] = [{ baseline, target, noise }, applyPreset(given), createPacer(signal)];
    // The YAML parser takes 30 ms to load, so only those who need it pay.
    const fileOverrides = overrides
      ? (await import("./formats/override-file.ts")).readOverrides(onlyFile(overrides))
      : [];
    const findTokenizer: FindTokenizer = (named) => {
      const input = config.tokenizer === undefined && named !== undefined ? machine?.inputAt(named) : tokenizer;
      return input && readTokenizer(input);
    };

    return withMatchedRuns(sources, compileSettings(config, fileOverrides), signal, async (matched) => {
      const { index, count } = { index: shard?.index || shard?.count || 1, count: shard?.count ?? 1 };
      const isOwn = (position: number): boolean => position % count === index - 1;
      const job = { sources, config, fileOverrides, positions: indexes(matched.bundles.length).filter(isOwn) };
      const bundles = matched.bundles.filter((_, position) => isOwn(position));
      let done = 0;
      const advance = (): void => onProgress?.({ label: "Comparing tensors", done: ++done, total: bundles.length });

      const results = machine && workers > 1 ? await machine.compareInWorkers(job, workers, signal, advance) : [];
      for (const bundle of bundles.slice(results.length)) {
        results.push(await runPaced(compareBundle(matched, bundle), pace));
        matched.release();
        advance();
      }
      const fingerprint = shard && (await fingerprintOf(matched, config, machine?.absolutePath));
      const part = fingerprint ? { index, count, fingerprint, tensorCount: matched.bundles.length } : undefined;
      const paths = mapPair<RunSource, string | undefined>(sources, (source) =>
        isInput(source) ? source.path : undefined,
      );
      const setup = describeSetup(matched, paths, config, findTokenizer);
      const suspects = config.diagnose || setup.weighsErrors ? suspectsAmong(setup, results, !part) : [];
      // Without a diagnosis, a tensor within the threshold is still looked into, since that decides the verdict.
      const due = suspects.filter((place) => config.diagnose || results[place]?.status === "passed");
      return conclude(setup, results, await runPaced(revisitFailures(matched, bundles, results, due), pace), part);
    });
  });
}
