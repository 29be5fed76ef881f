import type { AlignedInstruction, Change, Diff } from "../../model/diff.ts";
import type { ListedInstruction } from "../../model/pictures.ts";
import { heirsOfEnds } from "../../model/program-ends.ts";
import type { AnalysedRun, RunReport } from "../../model/report.ts";
import { ratio } from "../statistics.ts";
import { alignListings, type Pairing } from "./align-listings.ts";
import { compareMeans, type Estimate, MIN_OVERALL_SHARE } from "./changes.ts";

// A kernel has thousands of instructions. This takes the interval from 95% to about 99.9%.
const ROW_WIDENING = 1.7;
// A smaller change, however certain, is not worth a line in the answer.
const MIN_ROW_SHARE = 0.002;

type Comparison = Pick<
  Diff,
  "cyclesPerWave" | "cyclesPerInstruction" | "exposedPerWave" | "code" | "grew" | "shrank" | "instructions" | "runs"
>;

export function compareRuns(baseline: AnalysedRun, candidate: AnalysedRun): Comparison {
  const runs: Diff["runs"] = [baseline.report, candidate.report];
  const instructions = compareInstructions(alignListings(baseline.listing, candidate.listing), runs);
  const code = summariseCode(instructions, baseline.listing.length > 0 && candidate.listing.length > 0);
  const overall = (field: "lifetime" | "exposed" | "cyclesPerInstruction"): Change => {
    const [before, after] = [runs[0].shape.traced[field], runs[1].shape.traced[field]];
    return compareMeans(before, after, { widening: 1, minDelta: MIN_OVERALL_SHARE * before.mean });
  };
  const changed = (direction: Change["direction"]): AlignedInstruction[] =>
    instructions
      .filter(({ perWave }) => perWave.direction === direction)
      .sort((a, b) => Math.abs(b.perWave.delta) - Math.abs(a.perWave.delta));
  return {
    cyclesPerWave: overall("lifetime"),
    cyclesPerInstruction: overall("cyclesPerInstruction"),
    exposedPerWave: overall("exposed"),
    code,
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
  for (const [end, { line }] of heirsOfEnds(instructions.toSorted((a, b) => a.line - b.line))) {
    const heir = byLine.get(line) ?? end;
    const [exposed, exposedSpread] = [heir.exposed + end.exposed, heir.exposedSpread + end.exposedSpread];
    byLine.set(line, { ...heir, exposed, exposedSpread }).set(end.line, { ...end, exposed: 0, exposedSpread: 0 });
  }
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
