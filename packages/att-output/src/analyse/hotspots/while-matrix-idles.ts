import type { InstructionReport, Verdict, WaitReport } from "../../model/report.ts";
import type { Shape } from "../../model/shape.ts";
import type { Measurement } from "../capture/measure-run.ts";
import { ratio, sumOf } from "../statistics.ts";
import { splitByCause } from "./causes.ts";
import { blameStoresForEnds } from "./instructions.ts";

export interface IdleMatrix {
  /** In the order of the code. Copies in which `exposed`, `stall`, `charged` and `blamed` count only the pipe's idle cycles. */
  readonly instructions: InstructionReport[];
  readonly causes: Verdict["causes"];
}

/** For a kernel whose busiest pipe is the matrix pipe: what leaves it idle. Also sets each instruction's `matrixIdle`. */
export function whileMatrixIdles(
  { exposure: { matrixIdle, charges } }: Measurement,
  byRow: ReadonlyMap<number, InstructionReport>,
  waits: readonly WaitReport[],
  { pipes }: Shape,
): IdleMatrix | undefined {
  if (!matrixIdle || pipes.matrix === 0 || pipes.matrix < Math.max(...Object.values(pipes))) return undefined;
  const byLine = new Map<number, InstructionReport>();
  for (const [row, instruction] of byRow) {
    const exposed = Math.round(matrixIdle.cycles[row] ?? 0);
    const stall = Math.round(exposed * Math.min(ratio(instruction.stall, instruction.latency + instruction.idle), 1));
    byLine.set(instruction.line, { ...instruction, exposed, blamed: exposed, charged: 0, stall, hiddenStall: 0 });
  }
  let uncharged = 0;
  for (const { line, exposed, operations } of waits) {
    const wait = byLine.get(line);
    if (!wait) continue;
    for (const { line: waitedFor, charged } of operations) {
      const operation = byLine.get(waitedFor);
      if (!operation) continue;
      const cycles = Math.floor(wait.exposed * ratio(charged, exposed));
      operation.charged += cycles;
      operation.blamed += cycles;
      wait.blamed -= cycles;
    }
    uncharged += wait.blamed;
  }
  const instructions = [...byLine.values()];
  blameStoresForEnds(instructions);
  for (const instruction of byRow.values()) instruction.matrixIdle = byLine.get(instruction.line)?.blamed ?? 0;
  const scale = ratio(
    uncharged,
    sumOf(waits, (wait) => wait.uncharged),
  );
  const { memory, memory_or_lds } = charges.unsplit;
  const unsplit = { memory: Math.floor(scale * memory), memory_or_lds: Math.floor(scale * memory_or_lds) };
  const causes = splitByCause(instructions, { unsplit }, true);
  return causes.length > 0 ? { instructions, causes } : undefined;
}
