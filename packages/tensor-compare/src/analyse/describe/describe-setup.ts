import { isDiagError } from "@diag/calls";
import { distinctAscending, groupBy } from "@diag/stats";
import { elementCount } from "@diag/tensor-files";
import type { Setup, Tables } from "../../model/comparison.ts";
import type { Config } from "../../model/options/compare-options.ts";
import { mapPair, type Pair, type SideName } from "../../model/pair.ts";
import type { Decode } from "../../model/run.ts";
import { viewOf } from "../../model/tensor-view.ts";
import { isTensorFile, loadSide, type TensorFile } from "../align/load-side.ts";
import type { MatchedRuns } from "../align/matched-runs.ts";
import { readNumbers } from "../numerics/read-view.ts";

// The tables are for reading, and this many ids already fill pages.
const MAX_LISTED_TOKENS = 2 ** 18;

/** Gives the tokenizer of the options, else that at the path which the dumps name, if it can be read. */
export type FindTokenizer = (named: string | undefined) => Decode | undefined;

/** `given` are the paths of the inputs, above any folder that their dumps were found in. */
export function describeSetup(
  matched: MatchedRuns,
  given: Pair<string | undefined>,
  config: Config,
  findTokenizer: FindTokenizer,
): Setup {
  const { runs, matching, context } = matched;
  const describeRun = (side: SideName): Setup[SideName] => {
    const { path, layout, entries } = runs[side];
    return {
      input: given[side] ?? path,
      path,
      layout,
      ranks: distinctAscending(entries.map(({ rank }) => rank)),
      steps: distinctAscending(entries.map(({ step }) => step)),
      tables: config.details ? tablesOf(matched, side, findTokenizer) : undefined,
    };
  };
  const { tokenizer } = config;
  const isUnread = tokenizer !== undefined && !findTokenizer(undefined);
  const unread = { code: "tokenizer_unread", message: `${tokenizer}: no tokenizer.json could be read there.` };
  return {
    config,
    baseline: describeRun("baseline"),
    target: describeRun("target"),
    ordered: runs.baseline.ordered || runs.target.ordered,
    ...(matched.areCheckpoints && !config.asSglang && { areCheckpoints: true }),
    ...(matched.areBareTensors && { areBareTensors: true }),
    ...(matched.weighsErrors && { weighsErrors: true }),
    filteredOut: matching.filteredOut,
    tokenAligner: context.aligner,
    tokenPlan: config.details ? tokenPlanOf(matched) : undefined,
    warnings: [...runs.baseline.warnings, ...runs.target.warnings, ...context.warnings, ...(isUnread ? [unread] : [])],
  };
}

function tokenPlanOf({ context: { tokenPlan } }: MatchedRuns): Setup["tokenPlan"] {
  if (!tokenPlan || isDiagError(tokenPlan)) return undefined;
  const { tokens, layouts } = tokenPlan;
  const { baseline, target } = mapPair(layouts, (_, side) => ({
    steps: tokens.map((token) => token[side].step),
    token_index_in_step: tokens.map((token) => token[side].index),
  }));
  return { locators: { x: baseline, y: target }, layouts: { x: layouts.baseline, y: layouts.target } };
}

/** Each rank's place and each step's tokens, where `input_ids` was dumped. */
function tablesOf(
  { matching, settings, release }: MatchedRuns,
  side: SideName,
  findTokenizer: FindTokenizer,
): Tables | undefined {
  const inRange = (step: number): boolean =>
    side === "baseline" || (step >= settings.startStep && step <= settings.endStep);
  const load = (name: string): TensorFile[] =>
    loadSide(
      matching.entries[side].filter((entry) => entry.name === name && inRange(entry.step)),
      undefined,
    ).files.filter(isTensorFile);
  const placeOf = ({ entry }: TensorFile): string => `${entry.step} ${entry.rank}`;
  const numbersOf = ({ value }: TensorFile): number[] => [
    ...readNumbers(viewOf(value), 0, Math.min(elementCount(value.shape), MAX_LISTED_TOKENS)),
  ];
  const files = load("input_ids").sort((a, b) => a.entry.step - b.entry.step || a.entry.rank - b.entry.rank);
  if (files.length === 0) return undefined;
  const positions = groupBy(load("positions"), placeOf);
  const decode = findTokenizer(files.find(({ meta }) => meta.tokenizerPath)?.meta.tokenizerPath);
  const inputIds = files.map((file) => {
    const [ids, twin] = [numbersOf(file), positions.get(placeOf(file))?.[0]];
    const lists = { input_ids: `[${ids.join(", ")}]`, positions: twin ? `[${numbersOf(twin).join(", ")}]` : "N/A" };
    return {
      step: file.entry.step,
      rank: file.entry.rank,
      num_tokens: elementCount(file.value.shape),
      ...lists,
      decoded_text: decode?.(ids),
    };
  });
  release();
  const ranks = [...groupBy(files, ({ entry }) => entry.rank)].sort(([a], [b]) => a - b);
  return { ranks: ranks.map(([rank, [{ meta }]]) => ({ rank, ...meta.describePlaces?.() })), inputIds };
}
