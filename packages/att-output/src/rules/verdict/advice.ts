import { ratio, sumOf } from "../../analyse/statistics.ts";
import { bytesPerLane } from "../../model/isa.ts";
import { percent } from "../../model/number-text.ts";
import type { InstructionReport, Verdict } from "../../model/report.ts";
import type { Evidence } from "../rule.ts";
import { SATURATED } from "./ceiling.ts";
import { shareOf } from "./memory-finding.ts";

export type Finding = NonNullable<Verdict["finding"]>;

interface Advice {
  /** The findings that it cures. Left out for advice that its precondition alone calls for. */
  readonly cures?: readonly Finding[];
  when?(evidence: Evidence): boolean;
  readonly text: string | ((evidence: Evidence) => string);
}

// With fewer waves on a SIMD, more of them is the first cure for latency.
const FEW_WAVES = 3;
// Spills that cost this share rule out advice that needs more registers, or fewer.
const COSTLY_SPILLS = 0.05;
const COSTLY_CONFLICTS = 0.1;
// Half of the widest access.
const NARROW_BYTES = 8;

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
  {
    cures: ["memory_latency"],
    when: (evidence) => !spills(evidence),
    text: "Issue the loads earlier and wait for them later (prefetch, double-buffer).",
  },
  {
    cures: ["memory_latency", "memory_pipe"],
    when: isNarrow,
    text: "Load and store more at a time: most of the cost is in accesses of at most 4 bytes a lane, and 16 are possible.",
  },
  {
    cures: ["memory_pipe", "memory_bandwidth"],
    text: "Move fewer bytes or touch fewer cache lines (coalesce, reuse, fuse kernels, narrower types). Earlier loads would only queue.",
  },
  {
    cures: ["lds"],
    when: isLdsRefusing,
    text: ({ launch }) =>
      `LDS instructions queue to issue: use fewer and wider ones, and spread them out. ${onConflicts(launch?.counters)}`,
  },
  {
    cures: ["lds"],
    when: (evidence) => !isLdsRefusing(evidence),
    text: "Read LDS further ahead of its use: most of its cost is waiting for the data.",
  },
  { cures: ["barrier"], text: "Even out the work before the barriers, or use fewer of them." },
  {
    cures: ["issue"],
    when: usesMatrix,
    text: "Run fewer vector instructions, and interleave the rest with the matrix instructions.",
  },
  {
    cures: ["issue"],
    when: (evidence) => !usesMatrix(evidence),
    text: "Run fewer instructions: hoist or simplify address arithmetic, and use packed instructions.",
  },
  {
    cures: ["matrix"],
    when: ({ shape }) => shape.pipes.matrix >= SATURATED,
    text: "Only less matrix work can gain much: a lower precision, or sparsity.",
  },
  {
    cures: ["matrix"],
    when: ({ shape }) => shape.pipes.matrix < SATURATED,
    text: "Keep the matrix pipe fed: alternate independent accumulators, and put other work between matrix instructions.",
  },
  {
    cures: ["memory_latency", "lds"],
    // A kernel that keeps its matrix pipe busy has traded waves for a large tile on purpose.
    when: (evidence) =>
      hasFewWaves(evidence) &&
      !spills(evidence) &&
      evidence.shape.pipes.matrix < 0.5 &&
      !evidence.resources?.needs?.spilledVgprs &&
      evidence.resources?.wavesQueued === true &&
      evidence.resources.excess !== null,
    text: ({ resources }) => `Make room for more waves, since others waited for a place. ${resources?.sentence}`,
  },
];

export function adviceFor(findings: readonly Finding[], evidence: Evidence): string[] {
  return ADVICE.filter(({ cures }) => cures?.some((cured) => findings.includes(cured)) ?? true)
    .filter(({ when }) => when?.(evidence) ?? true)
    .map(({ text }) => (typeof text === "string" ? text : text(evidence)));
}
