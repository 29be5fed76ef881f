import { isDiagError } from "@diag/calls";
import { distinctAscending, groupBy } from "@diag/stats";
import { elementCount } from "@diag/tensor-files";
import { isTensorFile, loadSide, type TensorFile } from "../align/load-side.ts";
import type { Setup, Tables } from "../model/comparison.ts";
import { mapPair, type Pair, type SideName } from "../model/pair.ts";
import { viewOf } from "../model/tensor-view.ts";
import type { Config } from "../options/compare-options.ts";
import type { RunInput } from "../read/read-run.ts";
import { readNumbers } from "../read/read-view.ts";
import { readTokenizer } from "../read/tokenizer.ts";
import type { MatchedRuns } from "./matched-runs.ts";

// The tables are for reading, and this many ids already fill pages.
const MAX_LISTED_TOKENS = 2 ** 18;

export async function describeSetup(matched: MatchedRuns, inputs: Pair<RunInput>, config: Config): Promise<Setup> {
  const { runs, matching, context } = matched;
  const describeRun = async (side: SideName): Promise<Setup[SideName]> => {
    const [input, { path, layout, entries }] = [inputs[side], runs[side]];
    return {
      input: typeof input === "string" ? input : path,
      path,
      layout,
      ranks: distinctAscending(entries.map(({ rank }) => rank)),
      steps: distinctAscending(entries.map(({ step }) => step)),
      tables: config.details ? await tablesOf(matched, side) : undefined,
    };
  };
  const { tokenizer } = config;
  const isUnread = tokenizer !== undefined && !(await readTokenizer(tokenizer));
  const unread = { code: "tokenizer_unread", message: `${tokenizer}: no tokenizer.json could be read there.` };
  return {
    config,
    baseline: await describeRun("baseline"),
    target: await describeRun("target"),
    ordered: runs.baseline.ordered || runs.target.ordered,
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
async function tablesOf({ matching, settings, release }: MatchedRuns, side: SideName): Promise<Tables | undefined> {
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
  const tokenizer = settings.tokenizer ?? files.find(({ meta }) => meta.tokenizerPath)?.meta.tokenizerPath;
  const decode = tokenizer === undefined ? undefined : await readTokenizer(tokenizer);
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
