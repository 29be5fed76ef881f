import type { AlignedInstruction, Change, Diff } from "../model/diff.ts";
import { percent, signed, whole } from "../model/number-text.ts";
import { pickFrame, shortFrame } from "../model/source-chain.ts";
import { numberColumn, type TextTable } from "./hotspot-tables.ts";

const brief = (value: number): string => (Math.abs(value) < 99.95 ? value.toFixed(1) : whole(value));

export function changeTable(diff: Diff, direction: "grew" | "shrank", top: number): TextTable {
  const toRow = ({ status, baseline, candidate, perWave, perHit }: AlignedInstruction): string[] => [
    signed(perWave.delta, brief),
    `±${brief(perWave.noise ?? 0)}`,
    perHit ? `${brief(perHit.baseline)} → ${brief(perHit.candidate)}` : "",
    `${brief(baseline?.hitsPerWave ?? 0)} → ${brief(candidate?.hitsPerWave ?? 0)}`,
    (candidate ?? baseline)?.isa ?? "",
    shortFrame(pickFrame((candidate ?? baseline)?.source ?? "", diff.runs[1].frame)),
    status === "same" ? "" : status,
  ];
  const total = diff[direction].length;
  return {
    title: `${direction === "grew" ? "Grew" : "Shrank"}, in exposed cycles${total > top ? ` (${top} of ${total})` : ""}`,
    columns: [
      ...["per wave", "noise", "per hit", "hits per wave"].map(numberColumn),
      { title: "instruction", maxWidth: 34 },
      { title: "source" },
      { title: "code" },
    ],
    rows: diff[direction].slice(0, top).map(toRow),
  };
}

export function overallTable({ span, cyclesPerWave, exposedPerWave, cyclesPerInstruction }: Diff): TextTable {
  const toRow = (name: string, { baseline, candidate, delta, noise }: Change): string[] => [
    name,
    brief(baseline),
    brief(candidate),
    signed(delta, (size) => percent(size, baseline)),
    noise === null ? "unknown" : `±${percent(noise, baseline)}`,
  ];
  return {
    title: "Overall",
    columns: [{ title: "cycles" }, ...["baseline", "candidate", "change", "noise"].map(numberColumn)],
    rows: [
      ...(span ? [toRow("span", span)] : []),
      toRow("per wave", cyclesPerWave),
      toRow("exposed per wave", exposedPerWave),
      toRow("per instruction", cyclesPerInstruction),
    ],
  };
}

export function kernelChangeTable({ changes = [] }: Diff): TextTable {
  return {
    title: "The kernel",
    columns: ["changed", "baseline", "candidate"].map((title) => ({ title })),
    rows: changes.map(({ what, baseline, candidate }) => [what, baseline, candidate]),
  };
}

export function describeGate({ gate, obstacles = [] }: Diff): string | undefined {
  if (gate === null) return undefined;
  if (obstacles.length > 0) return "The gate failed: these captures cannot show that the candidate is not slower.";
  const limit = `${gate.failAbovePercent}%`;
  return {
    passed: `The gate passed: not slower by more than ${limit}.`,
    failed: `The gate failed: slower by more than ${limit}, and by more than the noise.`,
    undecided: `The gate is undecided: noise could put the change on either side of ${limit}. Trace more waves.`,
  }[gate.outcome];
}

/** Gaps that leave the verdict standing. The sentence names the others. */
export function describeSideGaps({ runs, obstacles = [] }: Diff): string[] {
  return runs.flatMap(({ verdict: { gaps = [] } }, side) =>
    gaps.length > 0 && obstacles.length === 0
      ? [`The ${side ? "candidate" : "baseline"} is incomplete: ${gaps.join("; ")}.`]
      : [],
  );
}

export const VERDICT_TONES = { slower: "bad", faster: "good", unchanged: "good", inconclusive: "doubt" } as const;
