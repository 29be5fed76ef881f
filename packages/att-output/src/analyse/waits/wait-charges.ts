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
import type { CodeIndex } from "../../model/code-index.ts";
import { classify, isStore } from "../../model/isa.ts";
import { JointWait, Kind, Latencies } from "./joint-waits.ts";
import type { WaitRules } from "./wait-rules.ts";
import { WaitTracker } from "./wait-tracker.ts";

export interface Charge {
  /** How often the wait waited for this operation. */
  times: number;
  cycles: number;
}

/**
 * Charges the exposed cycles of each wait to the operations that it waited for. Those of one kind share equally, and
 * the newest takes the remainder. A wait for several kinds is held back until `settle`.
 */
export class WaitCharges {
  /** By the row of a wait: its charges, by the row of the operation. */
  readonly byWait: (Map<number, Charge> | undefined)[];
  /** By row: 1 for the waits and memory operations, which are all that `step` needs to see. */
  readonly concerns: Uint8Array;
  /** After `settle`: the cycles of joint waits that stay unsplit, by whether LDS is among their kinds. */
  readonly unsplit = { memory: 0, memory_or_lds: 0 };
  readonly #kindOfRow: Uint8Array;
  readonly #issuedAt: Float64Array;
  readonly #tracker: WaitTracker;
  readonly #latencies = new Latencies();
  /** By the row of the wait and the set of kinds. */
  readonly #jointWaits = new Map<number, JointWait>();

  constructor(code: CodeIndex, gfxip: number, rules: WaitRules) {
    const { rows } = code;
    this.byWait = rows.map(({ isa }) => (classify(isa) === "wait" ? new Map() : undefined));
    this.#kindOfRow = Uint8Array.from(rows, ({ isa }) => kindOf(isa, gfxip));
    this.#issuedAt = new Float64Array(rows.length);
    this.#tracker = new WaitTracker(code, gfxip, rules);
    this.concerns = Uint8Array.from(rows, (_, row) => Number(this.#tracker.concerns(row)));
  }

  startWave(): void {
    this.#tracker.startWave();
  }

  /** Takes the wave's next instruction. */
  step(row: number, exposed: number, start: number, end: number): void {
    this.#tracker.step(row);
    const charges = this.byWait[row];
    if (charges === undefined) this.#issuedAt[row] = end;
    else if (this.#tracker.sourceCount > 0) this.#charge(row, charges, exposed, start, end);
  }

  /** Splits the joint waits, once all waves have shown their latencies. */
  settle(): void {
    for (const wait of this.#jointWaits.values()) {
      const rest = wait.split(this.#latencies);
      this.unsplit[wait.covers(Kind.lds) ? "memory_or_lds" : "memory"] += rest;
    }
    this.#jointWaits.clear();
  }

  #charge(row: number, charges: Map<number, Charge>, exposed: number, start: number, end: number): void {
    const { sources, sourceCount } = this.#tracker;
    let kinds = 0;
    for (let index = 0; index < sourceCount; index++) kinds |= 1 << (this.#kindOfRow[sources[index] ?? 0] ?? 0);
    const joint = kinds & (kinds - 1) ? this.#jointWait(row, kinds) : undefined;
    const share = Math.floor(exposed / sourceCount);
    for (let index = 0; index < sourceCount; index++) {
      const source = sources[index] ?? 0;
      let charge = charges.get(source);
      if (charge === undefined) {
        charge = { times: 0, cycles: 0 };
        charges.set(source, charge);
      }
      charge.times++;
      if (joint) joint.addOperation(this.#kindOfRow[source] ?? 0, charge, end - (this.#issuedAt[source] ?? 0), exposed);
      else charge.cycles += index < sourceCount - 1 ? share : exposed - share * index;
    }
    const newest = sources[sourceCount - 1] ?? 0;
    if (joint) joint.endExecution(exposed, end - start);
    else this.#latencies.add(this.#kindOfRow[newest] ?? 0, end - (this.#issuedAt[newest] ?? 0), end - start);
  }

  #jointWait(row: number, kinds: number): JointWait {
    const key = 16 * row + kinds;
    const wait = this.#jointWaits.get(key) ?? new JointWait();
    this.#jointWaits.set(key, wait);
    return wait;
  }
}

function kindOf(isa: string, gfxip: number): number {
  if (classify(isa) === "lds") return Kind.lds;
  if (isa.startsWith("s_")) return Kind.scalar;
  return gfxip >= 10 && isStore(isa) ? Kind.store : Kind.vector;
}
