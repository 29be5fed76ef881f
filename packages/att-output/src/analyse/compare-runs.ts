import type { Warning } from "@diag/calls";
import { count } from "@diag/terminal";
import type { AlignedInstruction, Change, Diff } from "../model/diff.ts";
import { whole } from "../model/number-text.ts";
import type { ListedInstruction } from "../model/pictures.ts";
import type { AnalysedRun, RunReport } from "../model/report.ts";
import { alignListings, type Pairing } from "./align-listings.ts";
import { compareMeans, type Estimate } from "./changes.ts";
import { compareSpans, MIN_OVERALL_SHARE, targetsDiffer } from "./compare-spans.ts";
import { ratio } from "./statistics.ts";

// A kernel has thousands of instructions. This takes the interval from 95% to about 99.9%.
const ROW_WIDENING = 1.7;
const MIN_ROW_SHARE = 0.002;
const LAUNCH_TOLERANCE = 1.25;

export function compareRuns(
  baseline: AnalysedRun,
  candidate: AnalysedRun,
  failAbovePercent: number | undefined,
): Omit<Diff, "schema"> {
  const runs: Diff["runs"] = [baseline.report, candidate.report];
  const instructions = compareInstructions(alignListings(baseline.listing, candidate.listing), runs);
  const code = summariseCode(instructions, baseline.listing.length > 0 && candidate.listing.length > 0);
  const overall = (field: "lifetime" | "exposed" | "cyclesPerInstruction"): Change => {
    const [before, after] = [runs[0].shape.traced[field], runs[1].shape.traced[field]];
    return compareMeans(before, after, { widening: 1, minDelta: MIN_OVERALL_SHARE * before.mean });
  };
  const judgement = compareSpans(runs, failAbovePercent);
  const changed = (direction: Change["direction"]): AlignedInstruction[] =>
    instructions
      .filter(({ perWave }) => perWave.direction === direction)
      .sort((a, b) => Math.abs(b.perWave.delta) - Math.abs(a.perWave.delta));
  return {
    ...judgement,
    sentence: `${judgement.sentence} ${describeCode(code)}`,
    metric: "span",
    cyclesPerWave: overall("lifetime"),
    cyclesPerInstruction: overall("cyclesPerInstruction"),
    exposedPerWave: overall("exposed"),
    code,
    warnings: [...mismatches(runs), ...labelled("Baseline", runs[0]), ...labelled("Candidate", runs[1])],
    grew: changed("grew"),
    shrank: changed("shrank"),
    instructions,
    runs,
  };
}

function compareInstructions(pairings: readonly Pairing[], runs: Diff["runs"]): AlignedInstruction[] {
  const [measureOld, measureNew] = [measurer(runs[0]), measurer(runs[1])];
  const minDelta = MIN_ROW_SHARE * Math.max(...runs.map(({ shape }) => shape.traced.exposed.mean));
  return pairings.map(({ status, baseline, candidate }) => {
    const [before, after] = [measureOld(baseline), measureNew(candidate)];
    const mostHits = Math.max(before.hitsPerWave, after.hitsPerWave);
    return {
      status,
      baseline: baseline ? { ...baseline, hitsPerWave: before.hitsPerWave } : null,
      candidate: candidate ? { ...candidate, hitsPerWave: after.hitsPerWave } : null,
      perWave: compareMeans(before.perWave, after.perWave, { widening: ROW_WIDENING, minDelta }),
      perHit:
        before.hitsPerWave > 0 && after.hitsPerWave > 0
          ? compareMeans(before.perHit, after.perHit, { widening: ROW_WIDENING, minDelta: minDelta / mostHits })
          : null,
    };
  });
}

function measurer({ instructions, totals: { waves } }: RunReport) {
  const byLine = new Map<number | undefined, RunReport["instructions"][number]>(instructions.map((i) => [i.line, i]));
  return (listed: ListedInstruction | undefined) => {
    const { hits = 0, exposed = 0, exposedSpread = 0 } = byLine.get(listed?.line) ?? {};
    const hitsPerWave = hits / waves;
    const perWave: Estimate = { mean: exposed / waves, deviation: exposedSpread, count: waves };
    const perHit: Estimate = { mean: ratio(exposed, hits), deviation: ratio(exposedSpread, hitsPerWave), count: waves };
    return { hitsPerWave, perWave, perHit };
  };
}

function summariseCode(instructions: readonly AlignedInstruction[], hasCode: boolean): Diff["code"] {
  const amountOf = (wanted: Pairing["status"]): number => instructions.filter(({ status }) => status === wanted).length;
  if (!hasCode) return { changed: null, added: 0, removed: 0, moved: 0 };
  const changed = amountOf("same") < instructions.length;
  return { changed, added: amountOf("added"), removed: amountOf("removed"), moved: amountOf("moved") };
}

function describeCode({ changed, added, removed, moved }: Diff["code"]): string {
  if (changed === null) return "The code could not be compared.";
  if (!changed) return "The code is the same.";
  return `The code differs: ${count(added, "instruction")} added, ${removed} removed, ${moved} moved.`;
}

function mismatches(runs: Diff["runs"]): Warning[] {
  const [a, b] = runs;
  const warnings: Warning[] = [];
  if (targetsDiffer(runs)) {
    const message = `The targets differ (${a.target} and ${b.target}), so their cycles do not compare.`;
    warnings.push({ code: "targets_differ", message });
  }
  if (a.decoder !== b.decoder) {
    const names = [a, b].map(({ decoder }) => decoder ?? "an unknown decoder").join(" and ");
    const message = `The decoders ${a.decoder && b.decoder ? "differ" : "may differ"} (${names}). That alone can move cycles by a few percent, and double the hits of barriers.`;
    warnings.push({ code: "decoders_differ", message });
  }
  if (a.kernels.length > 0 && b.kernels.length > 0 && a.kernels[0] !== b.kernels[0]) {
    warnings.push({
      code: "kernels_differ",
      message: `The kernels' names differ (${a.kernels[0]} and ${b.kernels[0]}).`,
    });
  }
  const [launchedA, launchedB] = [a.shape.occupancy.launchedWaves, b.shape.occupancy.launchedWaves];
  if (Math.max(launchedA, launchedB) > LAUNCH_TOLERANCE * Math.min(launchedA, launchedB)) {
    const message = `The runs launched ${whole(launchedA)} and ${whole(launchedB)} waves, so figures per wave may not compare. Is the problem the same size?`;
    warnings.push({ code: "launches_differ", message });
  }
  return warnings;
}

function labelled(side: string, { warnings }: RunReport): Warning[] {
  return warnings.map(({ code, message }) => ({ code, message: `${side}: ${message}` }));
}
