import { listSome } from "@diag/terminal";
import { ratio, sumOf } from "../../analyse/statistics.ts";
import { bytesPerLane, isShuffle, isStore } from "../../model/isa.ts";
import { percent } from "../../model/number-text.ts";
import type { InstructionReport, Verdict } from "../../model/report.ts";
import type { Evidence } from "../rule.ts";
import { SATURATED } from "./ceiling.ts";
import { adviceOnMix, SHUFFLE_CURE } from "./issue-mix.ts";
import { describeLongPhase } from "./long-phase.ts";
import { isStreaming, shareOf } from "./memory-finding.ts";

export type Finding = NonNullable<Verdict["finding"]>;

interface Advice {
  /** The findings that it cures. Left out for advice that its precondition alone calls for. */
  readonly cures?: readonly Finding[];
  when?(evidence: Evidence): boolean;
  readonly text: string | ((evidence: Evidence) => string | string[] | undefined);
}

// With fewer waves on a SIMD, more of them is the first cure for latency.
const FEW_WAVES = 3;
// Spills that cost this share rule out advice that needs more registers, or fewer.
const COSTLY_SPILLS = 0.05;
const COSTLY_CONFLICTS = 0.1;
// Half of the widest access.
const NARROW_BYTES = 8;
// A kernel that keeps its matrix pipe this busy gets the data that it needs, and has a large tile on purpose.
const FED_MATRIX_PIPE = 0.5;
// A part of the kernel is worth advice of its own with this share of the cost.
const LARGE_PART = { outsideLoops: 1 / 3, startAndEnd: 0.2, loads: 1 / 3, drains: 0.1 };

const spills = (evidence: Evidence): boolean => shareOf(evidence, "spills") >= COSTLY_SPILLS;
const usesMatrix = ({ instructions }: Evidence): boolean => instructions.some(({ category }) => category === "matrix");
const hasFewWaves = ({ shape: { traced, pipes } }: Evidence): boolean =>
  traced.wavesPerSimd < FEW_WAVES && Math.max(pipes.matrix, pipes.vector) < SATURATED;
const costOf = ({ blamed, samples }: InstructionReport): number => blamed + samples;

function costShare(
  { instructions }: Evidence,
  isOfKind: (i: InstructionReport) => boolean,
  partOf: (i: InstructionReport) => number,
): number {
  const ofKind = instructions.filter(isOfKind);
  return ratio(sumOf(ofKind, partOf), sumOf(ofKind, costOf));
}

const shareIn = (evidence: Evidence, isInPart: (i: InstructionReport) => boolean): number =>
  costShare(
    evidence,
    () => true,
    (i) => (isInPart(i) ? costOf(i) : 0),
  );
const outsideLoops = (evidence: Evidence): number => shareIn(evidence, ({ loop }) => loop === null);
const startAndEnd = (evidence: Evidence): number =>
  shareIn(evidence, ({ loop, category, isa }) => loop === null && (category === "smem" || isStore(isa)));
const isMatrixFed = ({ shape }: Evidence): boolean => shape.pipes.matrix >= FED_MATRIX_PIPE;
const hasRoom = ({ shape }: Evidence): boolean => shape.pipes.matrix < SATURATED;
// Samples stay with the wait, so they cannot tell loads from stores.
const waitsForLoads = (evidence: Evidence): boolean =>
  evidence.rankedBy === "samples" ||
  costShare(
    evidence,
    ({ category }) => ["vmem", "flat", "smem", "bvh"].includes(category),
    (i) => (isStore(i.isa) ? 0 : costOf(i)),
  ) >= LARGE_PART.loads;

const isNarrow = (evidence: Evidence): boolean =>
  costShare(
    evidence,
    ({ isa }) => bytesPerLane(isa) > 0,
    (i) => (bytesPerLane(i.isa) < NARROW_BYTES ? costOf(i) : 0),
  ) > 0.5;
const isLdsRefusing = (evidence: Evidence): boolean =>
  costShare(
    evidence,
    ({ category }) => category === "lds",
    (i) => i.exposed + i.samples,
  ) > 0.5;

const isShuffling = (evidence: Evidence): boolean =>
  costShare(
    evidence,
    ({ category }) => category === "lds",
    (i) => (isShuffle(i.isa) ? costOf(i) : 0),
  ) > 0.5;

/** A wait for a count of 0 in a loop leaves no load in flight. */
function describeDrains({ instructions }: Evidence): string | undefined {
  const drains = instructions
    .filter(({ isa, loop }) => loop !== null && /^s_wait(cnt vmcnt\(0\)|_loadcnt (0x)?0)\s*$/.test(isa))
    .sort((a, b) => b.exposed + b.samples - a.exposed - a.samples);
  const share = ratio(
    sumOf(drains, (i) => i.exposed + i.samples),
    sumOf(instructions, costOf),
  );
  if (share < LARGE_PART.drains) return undefined;
  const lines = listSome(
    drains.map(({ line }) => String(line)),
    4,
  );
  return `Keep loads in flight: ${drains[0]?.isa.trim()} in a loop (line ${lines}) drains them all, and takes ${percent(share)}. Load a trip ahead, and wait only for the older loads.`;
}

function onConflicts(counters: Readonly<Record<string, number>> = {}): string {
  const { SQ_LDS_BANK_CONFLICT: conflicts, SQ_LDS_IDX_ACTIVE: active } = counters;
  if (conflicts === undefined || !active)
    return "The counters SQ_LDS_BANK_CONFLICT and SQ_LDS_IDX_ACTIVE would show bank conflicts.";
  const cure = conflicts >= COSTLY_CONFLICTS * active ? ": pad or swizzle the layout" : "";
  return `Bank conflicts take ${percent(Math.min(conflicts, active), active)} of its cycles${cure}.`;
}

const ADVICE: readonly Advice[] = [
  {
    when: spills,
    text: (evidence) =>
      `Stop the spills, which take ${percent(shareOf(evidence, "spills"))}: keep fewer values live (a smaller tile, less unrolling), allow more registers (launch bounds), and index no private array by a variable.`,
  },
  { when: (evidence) => hasRoom(evidence) && !spills(evidence), text: describeLongPhase },
  {
    when: (evidence) =>
      evidence.isOfIdleMatrix === true &&
      hasRoom(evidence) &&
      evidence.instructions.some(({ category, loop }) => category === "matrix" && loop !== null) &&
      outsideLoops(evidence) >= LARGE_PART.outsideLoops,
    text: (evidence) =>
      `Trim or overlap the prologue and epilogue: ${percent(outsideLoops(evidence))} of the idle time lies outside the loops.`,
  },
  {
    cures: ["memory_latency"],
    when: (evidence) =>
      evidence.rankedBy === "exposed" && !hasFewWaves(evidence) && startAndEnd(evidence) >= LARGE_PART.startAndEnd,
    text: (evidence) =>
      `Give each wave more work, or fuse the kernel with a neighbour: loading its arguments and storing its results take ${percent(startAndEnd(evidence))}.`,
  },
  {
    cures: ["memory_latency"],
    when: (evidence) => !spills(evidence) && waitsForLoads(evidence),
    text: "Issue the loads earlier and wait for them later (prefetch, double-buffer).",
  },
  {
    cures: ["memory_latency", "memory_pipe"],
    when: isNarrow,
    text: "Load and store more at a time: most of the cost is in accesses of at most 4 bytes a lane, and 16 are possible.",
  },
  {
    cures: ["memory_pipe"],
    when: isMatrixFed,
    text: "Spread the loads and stores among the matrix instructions: they come in bursts that fill the memory pipe.",
  },
  {
    cures: ["memory_pipe", "memory_bandwidth"],
    when: (evidence) => !isMatrixFed(evidence),
    text: "Move fewer bytes or touch fewer cache lines (coalesce, reuse, fuse kernels, narrower types). Earlier loads would only queue.",
  },
  {
    cures: ["lds"],
    when: (evidence) => isLdsRefusing(evidence) && !isShuffling(evidence),
    text: ({ launch }) =>
      `LDS instructions queue to issue: use fewer and wider ones, and spread them out. ${onConflicts(launch?.counters)}`,
  },
  { cures: ["lds"], when: isShuffling, text: SHUFFLE_CURE },
  {
    cures: ["lds"],
    when: (evidence) => !isLdsRefusing(evidence) && !isShuffling(evidence),
    text: "Read LDS further ahead of its use: most of its cost is waiting for the data.",
  },
  {
    cures: ["barrier"],
    when: (evidence) => describeLongPhase(evidence) === undefined,
    text: "Even out the work before the barriers, or use fewer of them.",
  },
  { cures: ["issue"], text: adviceOnMix },
  {
    cures: ["issue"],
    when: usesMatrix,
    text: "Interleave the vector instructions with the matrix instructions, so that both pipes work at once.",
  },
  {
    cures: ["memory_latency", "issue", "lds", "barrier"],
    when: (evidence) =>
      hasRoom(evidence) &&
      evidence.shape.pipes.vector < SATURATED &&
      !spills(evidence) &&
      !isStreaming(evidence) &&
      waitsForLoads(evidence),
    text: describeDrains,
  },
  {
    cures: ["matrix"],
    when: ({ shape }) => shape.pipes.matrix >= SATURATED,
    text: "Only less matrix work can gain much: a lower precision, or sparsity.",
  },
  {
    cures: ["matrix"],
    when: hasRoom,
    text: "Keep the matrix pipe fed: alternate independent accumulators, and put other work between matrix instructions.",
  },
  {
    cures: ["memory_latency", "lds"],
    when: (evidence) =>
      hasFewWaves(evidence) &&
      !spills(evidence) &&
      !isMatrixFed(evidence) &&
      !evidence.resources?.needs?.spilledVgprs &&
      evidence.resources?.wavesQueued === true &&
      evidence.resources.excess !== null,
    text: ({ resources }) => `Make room for more waves, since others waited for a place. ${resources?.sentence}`,
  },
];

export function adviceFor(findings: readonly Finding[], evidence: Evidence): string[] {
  const advice = ADVICE.filter(({ cures }) => cures?.some((cured) => findings.includes(cured)) ?? true)
    .filter(({ when }) => when?.(evidence) ?? true)
    .flatMap(({ text }) => (typeof text === "string" ? text : (text(evidence) ?? [])));
  return [...new Set(advice)];
}
