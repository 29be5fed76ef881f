import type { TaskOptions } from "@diag/calls";
import { type Input, withArchives } from "@diag/io";
import { at } from "@diag/stats";
import { isTensorZip } from "@diag/tensor-files";
import { type MatchedRuns, pairUp } from "./analyse/align/matched-runs.ts";
import { isInput, type RunSource, readRun } from "./formats/read-run.ts";
import type { Settings } from "./model/options/settings.ts";
import type { Pair } from "./model/pair.ts";

/** What a comparison reads, with archives opened. */
export interface RunSources extends Pair<RunSource> {
  readonly noise?: RunSource | undefined;
}

/** Lends `work` the inputs, with each archive as the folder or the one file that it holds. Tensors pass through. */
export function withOpened<const List extends readonly (RunSource | undefined)[], Result>(
  given: List,
  task: TaskOptions,
  work: (opened: { [Index in keyof List]: List[Index] | Input }) => Promise<Result>,
): Promise<Result> {
  const inputs: Input[] = given.filter(isInput);
  return withArchives(inputs, { ...task, readsWhole: isTensorZip }, (opened) => {
    const replace = (one: RunSource | undefined) =>
      isInput(one) ? loneFile(one, at(opened, inputs.indexOf(one))) : one;
    return work(given.map(replace) as Parameters<typeof work>[0]);
  });
}

function loneFile(given: Input, opened: Input): Input {
  if (given.kind === "folder" || opened.kind === "file" || opened.path !== given.path) return opened;
  const [only, another] = opened.list();
  return only?.kind === "file" && !another ? only : opened;
}

/** Lends `work` both runs, listed and matched. */
export async function withMatchedRuns<Result>(
  sources: RunSources,
  settings: Settings,
  signal: AbortSignal | undefined,
  work: (matched: MatchedRuns) => Promise<Result>,
): Promise<Result> {
  const runs = {
    baseline: await readRun(sources.baseline, "baseline", signal, settings.raw),
    target: await readRun(sources.target, "target", signal, settings.raw),
  };
  const noise = sources.noise && (await readRun(sources.noise, "noise run", signal, settings.raw));
  try {
    return await work(pairUp(runs, noise, settings));
  } finally {
    for (const run of [runs.baseline, runs.target, noise]) run?.close();
  }
}
