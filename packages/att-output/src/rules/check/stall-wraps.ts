import type { Warning } from "@diag/calls";
import { count } from "@diag/terminal";
import type { Wave } from "../../model/wave.ts";

// The viewer keeps a stall in 16 bits.
const MAX_VIEWER_STALL = 0xffff;

export function countLongStalls({ stall, length }: Wave): number {
  let amount = 0;
  for (let index = 0; index < length; index++) if ((stall[index] ?? 0) > MAX_VIEWER_STALL) amount++;
  return amount;
}

export function wrappedStalls(amount: number): Warning[] {
  const message = `The viewer will show ${count(amount, "stall")} too short, since it wraps them at 65,536 cycles.`;
  return amount > 0 ? [{ code: "stall_wraps", message }] : [];
}
