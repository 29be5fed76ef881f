import type { Warning } from "@diag/calls";
import { count } from "@diag/terminal";

// What no real capture was at hand for. The decoder reports these rather than guess how AMD's would treat them.
const ANOMALIES = {
  truncated: (n) => `the trace ends inside ${count(n, "wave")}. Raise --att-buffer-size, or trace a shorter kernel`,
  data_lost: (n) =>
    `the hardware dropped packets ${count(n, "time")}, and running waves stay unmatched from there on. ` +
    "Raise --att-buffer-size, or trace fewer SIMDs",
  indirect_jump: (n) =>
    `instructions after an indirect jump or call stay unmatched in ${count(n, "wave")}. --decoder amd follows those`,
  trap: (n) => `${count(n, "trap event")} came, after which instructions stay unmatched. --decoder amd follows those`,
  context_switch: (n) =>
    `${count(n, "context switch", "context switches")} came, after which instructions stay unmatched. --decoder amd follows those`,
  replay: (n) => `${count(n, "instruction")} that the hardware replayed or named by an unknown code got no record`,
  end_without_start: (n) => `${count(n, "wave")} ended with no start in the trace, and got no record`,
  start_without_end: (n) => `${count(n, "wave")} had no end before the next one took the slot`,
  code_mismatch: (n) =>
    `the trace departs from the code in ${count(n, "wave")}, so instructions may be unmatched or on the wrong line. ` +
    "Is this the code object that ran? If so, try --decoder amd",
  counter_gaps: (n) => `the counter samples have ${count(n, "gap")}, which AMD's decoder would fill with zeros`,
  scaled_mfma: (n) => `AMD's decoder would move scaled MFMA instructions by 4 cycles in ${count(n, "wave")}`,
} satisfies Record<string, (amount: number) => string>;

export type Anomaly = keyof typeof ANOMALIES;

export class Anomalies {
  readonly #counts = new Map<Anomaly, number>();

  note(anomaly: Anomaly, amount = 1): void {
    if (amount > 0) this.#counts.set(anomaly, (this.#counts.get(anomaly) ?? 0) + amount);
  }

  toWarnings(path: string): Warning[] {
    return [...this.#counts].map(([code, amount]) => ({ code, message: `${path}: ${ANOMALIES[code](amount)}.` }));
  }
}
