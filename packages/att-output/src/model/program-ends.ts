import { isStore } from "./isa.ts";
import type { InstructionReport } from "./report.ts";

/** `s_endpgm` only waits for the wave's stores. The last one before it stands for them, or else the last instruction. */
export function heirsOfEnds(inOrder: readonly InstructionReport[]): Map<InstructionReport, InstructionReport> {
  const heirs = new Map<InstructionReport, InstructionReport>();
  let store = inOrder.findLast(({ isa }) => isStore(isa));
  let last: InstructionReport | undefined;
  for (const instruction of inOrder) {
    if (isStore(instruction.isa)) store = instruction;
    const heir = store ?? last;
    if (instruction.category !== "end") last = instruction;
    else if (heir) heirs.set(instruction, heir);
  }
  return heirs;
}
