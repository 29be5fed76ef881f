import type { Cause, InstructionReport, Verdict } from "../../model/report.ts";
import { ratio } from "../statistics.ts";
import type { WaitCharges } from "../waits/wait-charges.ts";

const CAUSE_BY_CATEGORY: Readonly<Record<InstructionReport["category"], Cause>> = {
  matrix: "matrix",
  valu: "issue",
  salu: "issue",
  branch: "issue",
  control: "issue",
  smem: "memory",
  vmem: "memory",
  flat: "memory",
  bvh: "memory",
  lds: "lds",
  barrier: "barrier",
  wait: "other",
  end: "other",
  unknown: "other",
};

/** Splits the exposed cycles, or the samples, by cause. A wait counts for what it waited for. The largest is first. */
export function splitByCause(instructions: readonly InstructionReport[], charges: WaitCharges): Verdict["causes"] {
  const amounts = new Map<Cause, number>();
  const add = (cause: Cause, amount: number): void => void amounts.set(cause, (amounts.get(cause) ?? 0) + amount);
  // A wave cannot end before its stores have.
  const endCause = instructions.some(({ isa }) => /^(global|t?buffer|flat|scratch|image)_(store|atomic)/.test(isa))
    ? "memory"
    : "other";
  for (const instruction of instructions) {
    add(instruction.category === "end" ? endCause : causeOf(instruction), instruction.exposed + instruction.samples);
  }
  for (const [awaited, cause] of [
    ["memory", "memory"],
    ["lds", "lds"],
    ["both", "memory_or_lds"],
  ] as const) {
    add(cause, charges.cyclesAwaiting(awaited));
    add("other", -charges.cyclesAwaiting(awaited));
  }
  const total = [...amounts.values()].reduce((sum, amount) => sum + amount, 0);
  return [...amounts]
    .filter(([, amount]) => amount !== 0)
    .map(([cause, amount]) => ({ cause, amount, share: ratio(amount, total) }))
    .sort((a, b) => b.amount - a.amount);
}

function causeOf({ category, isa, samples }: InstructionReport): Cause {
  if (/^s_(sleep|sendmsg)/.test(isa)) return "other";
  if (category !== "wait" || samples === 0) return CAUSE_BY_CATEGORY[category];
  // Samples have no order to follow, so only the counters in a wait's text can tell. lgkmcnt also counts scalar loads.
  const [isMemory, isLds] = [/(vm|vs|load|store|_km|sample|bvh)cnt/.test(isa), isa.includes("dscnt")];
  if (isa.includes("lgkmcnt") || (isMemory && isLds)) return "memory_or_lds";
  return isMemory ? "memory" : isLds ? "lds" : "other";
}
