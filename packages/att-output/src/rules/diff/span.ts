// A change is judged by how long the kernel runs. Time per wave misleads: with a tile twice as large, each wave
// takes longer, there are half as many, and the kernel may well finish sooner.

import { timingGaps } from "../../analyse/capture/gaps.ts";
import { compareMeans, type Estimate, MIN_OVERALL_SHARE } from "../../analyse/diff/changes.ts";
import { ratio, sumOf } from "../../analyse/statistics.ts";
import type { Change, Diff } from "../../model/diff.ts";
import { percent, whole } from "../../model/number-text.ts";
import type { RunReport } from "../../model/report.ts";
import { targetsDiffer } from "./targets-differ.ts";

// With less noise than this, "no change" is a finding rather than a shrug.
const TIGHT_NOISE_SHARE = 0.05;
// Beyond this, nothing shows that the trace is of the kernel that the code says.
const MAX_UNMATCHED_SHARE = 0.5;

type Judgement = Pick<Diff, "verdict" | "sentence" | "span" | "gate" | "obstacles">;

export function compareSpans(runs: Diff["runs"], failAbovePercent: number | undefined): Judgement {
  const hasLaunches = runs.every(({ shape }) => shape.occupancy.span !== null);
  const [before, after] = [estimateSpan(runs[0], hasLaunches), estimateSpan(runs[1], hasLaunches)];
  const span = compareMeans(before, after, { widening: 1, minDelta: MIN_OVERALL_SHARE * before.mean });
  const obstacles = findObstacles(runs);
  const isBlocked = obstacles.length > 0;
  const verdict = isBlocked ? "inconclusive" : verdictOf(span);
  return {
    verdict,
    sentence: isBlocked ? `No verdict: ${obstacles.join("; ")}.` : describeChange(verdict, span, hasLaunches),
    span,
    obstacles,
    gate:
      failAbovePercent === undefined
        ? null
        : { failAbovePercent, outcome: isBlocked ? "failed" : gateOutcome(span, verdict, failAbovePercent) },
  };
}

/**
 * A capture has one span, so it is taken to be as uncertain as the pace of its waves. Unequal shares of the work
 * are no noise, and the cycles per instruction leave them out.
 */
function estimateSpan({ shape: { occupancy, traced } }: RunReport, hasLaunches: boolean): Estimate {
  const mean = (hasLaunches ? occupancy.span : null) ?? traced.span ?? 0;
  const spreads = [traced.lifetime, traced.cyclesPerInstruction].map((pace) => ratio(pace.deviation, pace.mean));
  return { mean, deviation: mean * Math.min(...spreads), count: traced.lifetime.count };
}

function findObstacles(runs: Diff["runs"]): string[] {
  const ofSide = (side: string, { warnings, instructions, totals }: RunReport): string[] => {
    const gaps = timingGaps(warnings);
    const lost = totals.instructions - sumOf(instructions, ({ isa, hits }) => (isa === "" ? 0 : hits));
    if (lost > MAX_UNMATCHED_SHARE * totals.instructions) {
      gaps.push(`${percent(lost, totals.instructions)} of the instructions are unmatched to code`);
    }
    return gaps.length > 0 ? [`in the ${side}, ${gaps.join(" and ")}`] : [];
  };
  const targets = targetsDiffer.check(runs) ? [`cycles of ${runs[0].target} and ${runs[1].target} do not compare`] : [];
  return [...targets, ...ofSide("baseline", runs[0]), ...ofSide("candidate", runs[1])];
}

function verdictOf({ direction, delta, noise, baseline }: Change): Diff["verdict"] {
  if (direction !== "none") return direction === "grew" ? "slower" : "faster";
  return delta === 0 || (noise ?? Infinity) <= TIGHT_NOISE_SHARE * baseline ? "unchanged" : "inconclusive";
}

function gateOutcome(
  { baseline, delta, noise }: Change,
  verdict: Diff["verdict"],
  limitPercent: number,
): "passed" | "failed" | "undecided" {
  const limit = (limitPercent * baseline) / 100;
  const doubt = noise ?? Infinity;
  if (delta > limit) return delta > doubt ? "failed" : "undecided";
  return verdict === "inconclusive" && delta + doubt > limit ? "undecided" : "passed";
}

function describeChange(verdict: Diff["verdict"], span: Change, hasLaunches: boolean): string {
  const noise =
    span.noise === null ? "too few waves to know the noise" : `noise ±${percent(span.noise, span.baseline)}`;
  const size = percent(Math.abs(span.delta), span.baseline);
  const openings = {
    slower: `Slower by ${size}`,
    faster: `Faster by ${size}`,
    unchanged: "No change",
    inconclusive: "No change that these captures can show",
  };
  const subject = hasLaunches ? "the kernel takes" : "the traced waves take";
  return `${openings[verdict]}: ${subject} ${whole(span.candidate)} cycles against ${whole(span.baseline)} (${noise}).`;
}
