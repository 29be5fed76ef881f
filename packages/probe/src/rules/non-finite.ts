import { count } from "@diag/terminal";
import { type Fault, onRanks } from "../model/fault.ts";
import type { RankEntry } from "../model/merged-step.ts";
import type { Rule } from "./rule.ts";

export const NON_FINITE: Rule = {
  kind: "non_finite",
  isTestable: (_, { numbers, arrays, pictures }) => numbers + arrays + pictures > 0,
  inKey: ({ key, entries }) => [nonFinite(key, entries)],
};

function nonFinite(key: string, entries: readonly RankEntry[]): Fault {
  const countOf = (entry: RankEntry): number =>
    entry.items.reduce((total, { nan, inf }) => total + nan + inf, entry.nonFinite ?? 0);
  const ranks = [...new Set(entries.filter((entry) => countOf(entry) > 0).map(({ rank }) => rank))];
  const total = entries.reduce((sum, entry) => sum + countOf(entry), 0);
  return {
    kind: "non_finite",
    key,
    ranks,
    message: `"${key}" has ${count(total, "NaN or Inf value")} on ${onRanks(ranks)}`,
  };
}
