// A wave stalls at a wait, but the cure lies with the loads that it waits for. Loads leave their counter oldest
// first, and vmcnt(N) lets the newest N stay pending:
//
//   code                     pending after it   exposed   charged
//   0  global_load_dword a   0
//   1  global_load_dword b   0 1
//   2  global_load_dword c   0 1 2
//   3  s_waitcnt vmcnt(1)    2                  301       150 to row 0, and 151 to row 1
//   4  s_waitcnt vmcnt(0)                        40       40 to row 2
//   5  s_waitcnt vmcnt(0)                         4       to none, so they stay with the wait as `uncharged`
import { at } from "@diag/stats";
import type { CodeIndex } from "../../model/code-index.ts";
import { classify } from "../../model/isa.ts";
import type { WaitRules } from "./wait-rules.ts";
import { WaitTracker } from "./wait-tracker.ts";

const [MEMORY, LDS] = [1, 2];
const AWAITED = ["nothing", "memory", "lds", "both"] as const;

/** What kinds of operation were pending when a wait ran. */
export type Awaited = (typeof AWAITED)[number];

export interface Charge {
  /** How often the wait waited for this operation. */
  times: number;
  cycles: number;
}

/**
 * Charges the exposed cycles of each wait to the operations that it waited for. A trace does not show which of
 * them finished last, so they share equally, and the newest takes the remainder.
 */
export class WaitCharges {
  /** By the row of a wait: its charges, by the row of the operation. */
  readonly byWait: (Map<number, Charge> | undefined)[];
  /** By row: 1 for the waits and memory operations, which are all that `step` needs to see. */
  readonly concerns: Uint8Array;
  readonly #cyclesByAwaited = new Float64Array(AWAITED.length);
  readonly #kindOfRow: Uint8Array;
  readonly #tracker: WaitTracker;

  constructor(code: CodeIndex, gfxip: number, rules: WaitRules) {
    const classes = code.rows.map(({ isa }) => classify(isa));
    this.byWait = classes.map((isaClass) => (isaClass === "wait" ? new Map() : undefined));
    this.#kindOfRow = Uint8Array.from(classes, (isaClass) => (isaClass === "lds" ? LDS : MEMORY));
    this.#tracker = new WaitTracker(code, gfxip, rules);
    this.concerns = Uint8Array.from(classes, (_, row) => Number(this.#tracker.concerns(row)));
  }

  cyclesAwaiting(awaited: Awaited): number {
    return at(this.#cyclesByAwaited, AWAITED.indexOf(awaited));
  }

  startWave(): void {
    this.#tracker.startWave();
  }

  /** Takes the wave's next instruction. */
  step(row: number, exposed: number): void {
    this.#tracker.step(row);
    const charges = this.byWait[row];
    if (charges !== undefined) this.#charge(charges, exposed);
  }

  #charge(charges: Map<number, Charge>, exposed: number): void {
    const { sources, sourceCount } = this.#tracker;
    const share = Math.floor(exposed / sourceCount);
    let kinds = 0;
    for (let index = 0; index < sourceCount; index++) {
      const source = sources[index] ?? 0;
      let charge = charges.get(source);
      if (charge === undefined) {
        charge = { times: 0, cycles: 0 };
        charges.set(source, charge);
      }
      charge.times++;
      charge.cycles += index < sourceCount - 1 ? share : exposed - share * index;
      kinds |= this.#kindOfRow[source] ?? 0;
    }
    this.#cyclesByAwaited[kinds] = (this.#cyclesByAwaited[kinds] ?? 0) + exposed;
  }
}
