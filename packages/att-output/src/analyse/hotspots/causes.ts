import { isScratchAccess, isStore } from "../../model/isa.ts";
import { CAUSE_BY_CATEGORY, type Cause, type InstructionReport, type Verdict } from "../../model/report.ts";
import { ratio } from "../statistics.ts";
import type { WaitCharges } from "../waits/wait-charges.ts";

/** Splits the exposed cycles, or the samples, by cause. A wait counts for what it waited for. The largest is first. */
export function splitByCause(
  instructions: readonly InstructionReport[],
  charges: Pick<WaitCharges, "unsplit">,
  hasOrder: boolean,
): Verdict["causes"] {
  const amounts = new Map<Cause, number>();
  const add = (cause: Cause, amount: number): void => void amounts.set(cause, (amounts.get(cause) ?? 0) + amount);
  // A wave cannot end before its stores have.
  const endCause = instructions.some(({ isa }) => isStore(isa)) ? "memory" : "other";
  for (const instruction of instructions) {
    const { category, isa, exposed, samples, charged, stall, hiddenStall, stallReasons } = instruction;
    const cause = category === "end" ? endCause : isScratchAccess(isa) ? "spills" : causeOf(instruction, hasOrder);
    // A load or store that stalls before it issues was refused by a full pipe: no data is awaited yet.
    const isVectorMemory = cause === "memory" && (category === "vmem" || category === "flat");
    const refused = isVectorMemory
      ? stall - hiddenStall + (stallReasons ? (stallReasons.pipe_stalled ?? 0) : samples)
      : 0;
    add("memory_pipe", refused);
    // A sampled wave that had yet to fetch the instruction, or its operands, was held up before any pipe.
    const { no_instruction = 0, alu_dependency = 0 } = stallReasons ?? {};
    const notReady = no_instruction + (cause === "matrix" ? 0 : alu_dependency);
    add("issue", notReady);
    add(cause, exposed + samples - refused - notReady);
    add(category === "control" ? "memory" : cause, charged);
    add("other", -charged);
  }
  for (const cause of ["memory", "memory_or_lds"] as const) {
    add(cause, charges.unsplit[cause]);
    add("other", -charges.unsplit[cause]);
  }
  const total = [...amounts.values()].reduce((sum, amount) => sum + amount, 0);
  return [...amounts]
    .filter(([, amount]) => amount !== 0)
    .map(([cause, amount]) => ({ cause, amount, share: ratio(amount, total) }))
    .sort((a, b) => b.amount - a.amount);
}

function causeOf({ category, isa }: InstructionReport, hasOrder: boolean): Cause {
  if (/^s_(sleep|sendmsg)/.test(isa)) return "other";
  if (category !== "wait" || hasOrder) return CAUSE_BY_CATEGORY[category];
  // With no order to follow, only the counters in a wait's text can tell. lgkmcnt also counts scalar loads.
  const [isMemory, isLds] = [/(vm|vs|load|store|_km|sample|bvh)cnt/.test(isa), isa.includes("dscnt")];
  if (isa.includes("lgkmcnt") || (isMemory && isLds)) return "memory_or_lds";
  return isMemory ? "memory" : isLds ? "lds" : "other";
}
