import { count } from "@diag/terminal";
import { percent, whole } from "../model/number-text.ts";
import type { Cause, RunReport, Verdict } from "../model/report.ts";

type Bound = Exclude<Verdict["bound"], "mixed" | "undecided">;
interface Evidence extends Pick<RunReport, "totals" | "warnings" | "rankedBy" | "cost" | "shape"> {
  readonly gaps: string[];
  /** The instructions that have no code, and their exposed cycles' share of all. */
  readonly withoutCode: { readonly hits: number; readonly exposedShare: number };
  /** The files of waves that were read: one a wave in a viewer directory, and otherwise one an engine. */
  readonly filesRead: number;
  /** The share of the launched waves that never ended. */
  readonly cutShare: number;
}

// Below these, one wave's luck with the caches decides the picture.
const ENOUGH = { waves: 4, instructions: 200, samples: 200 };
// With more than this unmatched or cut, the missing part could hold the real bound.
export const MAX_MISSING_SHARE = 0.2;
// A cause leads when it has this share, and this many times the share of the next.
const LEAD = { share: 0.4, factor: 1.25 };
// A pipe that is this busy sets the pace, whatever the waves wait for in between.
const SATURATED = 0.8;
// With fewer waves on a SIMD, more of them is the first cure for latency.
const FEW_WAVES = 3;

export const CAUSE_NAMES: Readonly<Record<Cause, string>> = {
  memory: "memory latency",
  lds: "LDS",
  barrier: "barriers",
  issue: "instruction issue",
  matrix: "the matrix pipe",
  memory_or_lds: "waits for memory and LDS together",
  other: "sleeps, messages and unexplained waits",
};

const ADVICE: Readonly<Record<Bound, string>> = {
  memory:
    "Issue the loads earlier and wait for them later (prefetch, double-buffer), or make them wider and coalesced.",
  lds: "Read LDS ahead of its use, with wider accesses, and pad or swizzle the layout against bank conflicts.",
  barrier: "Even out the work before the barriers, use fewer of them, or run more workgroups on each CU.",
  issue: "Run fewer instructions: hoist address arithmetic out of the loops, and use packed or matrix instructions.",
  matrix:
    "The matrix pipe sets the pace: use a larger or lower-precision matrix instruction, or independent accumulators.",
};

export function judge(evidence: Evidence, causes: Verdict["causes"]): Verdict {
  const { gaps } = evidence;
  const incomplete = gaps.length > 0 ? `Incomplete: ${gaps.join("; ")}. ` : "";
  const rest = { coverage: `${incomplete}${describeCoverage(evidence)}`, gaps, causes };
  const doubt = reasonToHoldBack(evidence);
  const [first, second] = causes;
  if (doubt !== undefined || first === undefined) {
    return { bound: "undecided", sentence: `No verdict: ${doubt ?? "no cycles were exposed"}.`, advice: [], ...rest };
  }
  const { matrix, vector } = evidence.shape.pipes;
  if (Math.max(matrix, vector) >= SATURATED) {
    const [bound, pipe, busy] =
      matrix >= SATURATED ? (["matrix", "it", matrix] as const) : (["issue", "the vector pipe", vector] as const);
    const sentence = `Bound by ${CAUSE_NAMES[bound]}: ${pipe} is busy ${percent(Math.min(busy, 1))} of the time.`;
    return { bound, sentence, advice: adviceFor([bound], evidence), ...rest };
  }

  const { rankedBy, cost } = evidence;
  const total = rankedBy === "samples" ? count(cost.samples, "sample") : `${whole(cost.exposed)} exposed cycles`;
  const rival = second ? `, against ${percent(second.share)} for ${CAUSE_NAMES[second.cause]}` : "";
  if (
    isBound(first.cause) &&
    first.share >= LEAD.share &&
    first.share >= LEAD.factor * rivalShare(first.cause, causes)
  ) {
    const sentence = `Bound by ${CAUSE_NAMES[first.cause]}: ${percent(first.share)} of ${total}${rival}.`;
    return { bound: first.cause, sentence, advice: adviceFor([first.cause], evidence), ...rest };
  }
  const leaders = causes.slice(0, 3);
  const shares = leaders.map(({ cause, share }) => `${percent(share)} ${CAUSE_NAMES[cause]}`).join(", ");
  const suspects = leaders.flatMap(({ cause }): Cause[] => (cause === "memory_or_lds" ? ["memory", "lds"] : [cause]));
  const advice = adviceFor([...new Set(suspects.filter(isBound))].slice(0, 2), evidence);
  return { bound: "mixed", sentence: `No single bound: of ${total}, ${shares}.`, advice, ...rest };
}

function isBound(cause: Cause): cause is Bound {
  return Object.hasOwn(ADVICE, cause);
}

/** The share of the strongest other cause, if all the waits that could be for memory or for LDS were its own. */
function rivalShare(leader: Cause, causes: Verdict["causes"]): number {
  const shareOf = (wanted: Cause): number => causes.find(({ cause }) => cause === wanted)?.share ?? 0;
  const rivals = (["memory", "lds", "barrier", "issue", "matrix", "other"] as const).filter(
    (cause) => cause !== leader,
  );
  return Math.max(
    ...rivals.map((cause) => shareOf(cause) + (cause === "memory" || cause === "lds" ? shareOf("memory_or_lds") : 0)),
  );
}

function reasonToHoldBack({
  totals,
  warnings,
  rankedBy,
  cost,
  withoutCode,
  filesRead,
  cutShare,
}: Evidence): string | undefined {
  if (rankedBy === "samples") {
    return cost.samples < ENOUGH.samples ? `${count(cost.samples, "sample")} are too few to judge by` : undefined;
  }
  const { waves, instructions } = totals;
  const amountOf = (wanted: string): number => warnings.filter(({ code }) => code === wanted).length;
  if (amountOf("damaged_file") > filesRead) return "most of the capture is damaged";
  if (waves === 0) return "no wave had its instructions traced";
  if (withoutCode.hits > MAX_MISSING_SHARE * instructions) {
    return `${percent(withoutCode.hits, instructions)} of the instructions are unmatched to code`;
  }
  if (withoutCode.exposedShare > MAX_MISSING_SHARE) {
    return `${percent(withoutCode.exposedShare)} of the exposed cycles are in instructions that are unmatched to code`;
  }
  if (cutShare > MAX_MISSING_SHARE) return `the trace ends before ${percent(cutShare)} of its waves do`;
  if (amountOf("early_exit") > 0) return "the traced waves left the kernel before its real work";
  if (waves >= ENOUGH.waves && instructions >= ENOUGH.instructions) return undefined;
  return `the capture is too thin, with ${count(waves, "wave")} and ${count(instructions, "instruction")}`;
}

function describeCoverage({ totals, rankedBy, cost, shape: { occupancy, traced } }: Evidence): string {
  if (rankedBy === "samples") return `This rests on ${count(cost.samples, "PC sample")}, which carry no timing.`;
  const waves = `${whole(totals.waves)} of ${count(Math.max(occupancy.launchedWaves, totals.waves), "wave")}`;
  const units = `${traced.computeUnits} of ${count(Math.max(occupancy.computeUnits, traced.computeUnits), "compute unit")}`;
  return `Traced ${waves} on ${units} seen; the rest of the GPU was not traced.`;
}

function adviceFor(bounds: readonly Bound[], { shape, rankedBy }: Evidence): string[] {
  const advice = bounds.map((bound) => ADVICE[bound]);
  const { wavesPerSimd } = shape.traced;
  if (rankedBy === "samples" || wavesPerSimd >= FEW_WAVES || bounds.includes("matrix")) return advice;
  const cure = "Use fewer registers and less LDS, or a larger grid, so that more fit.";
  return [...advice, `A SIMD holds only ${wavesPerSimd.toFixed(1)} waves to hide stalls behind. ${cure}`];
}
