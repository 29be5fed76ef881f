import { getOrSet, groupBy } from "@diag/stats";
import { addCounts, totalOf } from "../../model/counts.ts";
import { PHASES, type ValueRange } from "../../model/record.ts";
import type { RunCheck } from "../../model/results.ts";
import type { StepLocation } from "../../model/run-layout.ts";
import type { Overview, PhaseOverview, RunIndex, ScalarPoint } from "../../model/viewer-data.ts";
import type { Measure, StepDigest } from "./digest.ts";

// About one point for each pixel of a chart.
const MAX_POINTS = 500;
const MAX_CATEGORIES = 6;
const MAX_SCALARS_PER_KEY = 64;

/** The charts and findings of a whole run. `digests` ascend within a phase. */
export function overviewOf(digests: readonly StepDigest[], verdict: RunCheck, unread = 0): Overview {
  const phases = PHASES.flatMap((phase) => {
    const own = digests.filter((digest) => digest.phase === phase);
    if (own.length === 0) return [];
    const series = groupBy(
      byName(own, ({ measures }) => [...measures].filter(([, { source }]) => source !== "brightness")),
      ([, points]) => points[0]?.found.key,
    );
    const findings = verdict.findings.filter((finding) => finding.phase === phase);
    // Of a wide dict, the number that a finding names is charted first.
    const isNamed = (name: string): number => Number(findings.some(({ message }) => message.startsWith(`"${name}"`)));
    const charted = [...series.values()].flatMap((ofKey) =>
      ofKey.toSorted(([a], [b]) => isNamed(b) - isNamed(a)).slice(0, MAX_SCALARS_PER_KEY),
    );
    const overview: PhaseOverview = {
      keys: keysOf(own).map((one) => ({ ...one, numbers: series.get(one.key)?.length ?? 0 })),
      ranges: rangesOf(own),
      scalars: scalarsOf(charted),
      shares: sharesOf(own),
      findings,
    };
    return [[phase, overview] as const];
  });
  return { phases: Object.fromEntries(phases), verdict, unread };
}

/** For each name, the steps that have it, with what they have. */
function byName<T>(
  digests: readonly StepDigest[],
  pick: (digest: StepDigest) => Iterable<readonly [string, T]>,
): [string, { step: number; found: T }[]][] {
  const all = new Map<string, { step: number; found: T }[]>();
  for (const digest of digests) {
    for (const [name, found] of pick(digest)) {
      getOrSet(all, name, () => []).push({ step: digest.step, found });
    }
  }
  return [...all].sort(([a], [b]) => (a < b ? -1 : 1));
}

function keysOf(digests: readonly StepDigest[]): Omit<PhaseOverview["keys"][number], "numbers">[] {
  return byName(digests, ({ ranksByKey }) => ranksByKey).map(([key, points]) => ({
    key,
    steps: points.map(({ step }) => step),
    ranks: [...new Set(points.flatMap(({ found }) => found))].sort((a, b) => a - b),
  }));
}

function rangesOf(digests: readonly StepDigest[]): PhaseOverview["ranges"] {
  const union = (a: ValueRange, b: ValueRange): ValueRange => [Math.min(a[0], b[0]), Math.max(a[1], b[1])];
  return byName(digests, ({ ranges }) => ranges).map(([slot, points]) => [
    slot,
    points.map(({ found }) => found).reduce(union),
  ]);
}

function scalarsOf(series: [string, { step: number; found: Measure }[]][]): PhaseOverview["scalars"] {
  return series.map(([name, points]) => ({
    key: points[0]?.found.key ?? name,
    name,
    // A group keeps its least and its greatest, so thinning hides no spike.
    points: inGroups(points).map((group): ScalarPoint => {
      const [step, values] = [Number(group[0]?.step), group.flatMap(({ found }) => found.values)];
      if (!values.every(Number.isFinite)) return [step, null, null, null];
      const mean = values.reduce((sum, value) => sum + value / values.length, 0);
      return [step, mean, values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
    }),
  }));
}

function sharesOf(digests: readonly StepDigest[]): PhaseOverview["shares"] {
  return byName(digests, ({ counts }) => counts).map(([key, points]) => {
    const groups = inGroups(points).map((group) => {
      const counts = addCounts(group.flatMap(({ found }) => found));
      return { step: Number(group[0]?.step), counts: new Map(counts), total: totalOf(counts) };
    });
    const commonest = addCounts(points.flatMap(({ found }) => found)).slice(0, MAX_CATEGORIES);
    return {
      key,
      categories: commonest.map(([name]) => ({
        name,
        points: groups.map(({ step, counts, total }) => [step, (counts.get(name) ?? 0) / total]),
      })),
    };
  });
}

function inGroups<T>(points: readonly T[]): T[][] {
  const size = Math.ceil(points.length / MAX_POINTS);
  return Array.from({ length: Math.ceil(points.length / size) }, (_, index) =>
    points.slice(index * size, (index + 1) * size),
  );
}

/** Where a viewer should open: the newest step with pictures, in the first phase that has any. */
export function startingStep(
  digests: readonly Pick<StepDigest, "phase" | "step" | "hasMedia">[],
): Pick<StepDigest, "phase" | "step"> | null {
  const choices = digests.some(({ hasMedia }) => hasMedia) ? digests.filter(({ hasMedia }) => hasMedia) : digests;
  const found = choices.findLast(({ phase }) => phase === choices[0]?.phase);
  return found ? { phase: found.phase, step: found.step } : null;
}

export function indexOf(
  name: string,
  locations: readonly StepLocation[],
  start: RunIndex["start"],
  revision: number,
): RunIndex {
  const byPhase = PHASES.map(
    (phase) => [phase, locations.filter((one) => one.phase === phase).map(({ step }) => step)] as const,
  );
  return {
    name,
    steps: Object.fromEntries(byPhase.filter(([, steps]) => steps.length > 0)),
    start,
    revision,
  };
}
