import { sumOf } from "../../analyse/statistics.ts";
import { percent, whole } from "../../model/number-text.ts";
import type { InstructionReport } from "../../model/report.ts";
import type { Evidence } from "../rule.ts";

// A phase stands out with this share of the idle time, and this many times that of the loop's average phase.
const LONG = { share: 0.25, factor: 1.5 };
const WORK = [
  ["vmem", "memory"],
  ["lds", "LDS"],
  ["valu", "vector"],
] as const;

/** Barriers cut a loop into phases. Where waves take turns at the matrix pipe, the longest phase sets the pace. */
export function describeLongPhase({ instructions, isOfIdleMatrix }: Evidence): string | undefined {
  if (!isOfIdleMatrix) return undefined;
  const phases: InstructionReport[][] = [[]];
  for (const instruction of instructions.filter(({ loop }) => loop !== null)) {
    phases.at(-1)?.push(instruction);
    if (instruction.category === "barrier") phases.push([]);
  }
  // A wait for memory would be as long in any other phase.
  const idleIn = (part: readonly InstructionReport[]): number =>
    sumOf(part, ({ category, blamed, charged }) => (category === "lds" ? blamed : blamed - charged));
  const [longest = []] = phases.toSorted((a, b) => idleIn(b) - idleIn(a));
  const [idle, total] = [idleIn(longest), sumOf(instructions, ({ blamed }) => blamed)];
  if (idle < LONG.share * total || idle < (LONG.factor * idleIn(phases.flat())) / phases.length) return undefined;
  const amountOf = (wanted: string): number => longest.filter(({ category }) => category === wanted).length;
  // One that feeds the pipe itself is no partner's turn.
  if (amountOf("matrix") > 0) return undefined;
  const work = WORK.flatMap(([category, name]) => (amountOf(category) ? `${whole(amountOf(category))} ${name}` : []));
  if (work.length === 0) return undefined;
  const lines = `${longest[0]?.line}-${longest.at(-1)?.line}`;
  return `Shorten the phase between barriers at lines ${lines}, which has ${percent(idle, total)} of the idle time and no MFMA: move some of its instructions (${work.join(", ")}) to other phases, or among the MFMAs.`;
}
