import type { Comparison } from "../../model/report.ts";

const MAX_FUNCTIONS = 10;

type Counts = Readonly<Record<string, number>>;

/** The functions whose own counts differ most between two profiles, the largest change first. */
export function changedFunctions(baseline: Counts | undefined, candidate: Counts | undefined): Comparison["functions"] {
  if (!baseline || !candidate) return [];
  const [before, after] = [new Map(Object.entries(baseline)), new Map(Object.entries(candidate))];
  return [...new Set([...before.keys(), ...after.keys()])]
    .map((name) => ({ name, baseline: before.get(name) ?? 0, candidate: after.get(name) ?? 0 }))
    .filter((change) => change.baseline !== change.candidate)
    .sort((a, b) => Math.abs(b.candidate - b.baseline) - Math.abs(a.candidate - a.baseline))
    .slice(0, MAX_FUNCTIONS);
}
