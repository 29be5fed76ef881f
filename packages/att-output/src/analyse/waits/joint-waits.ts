// A trace does not show which counter of a joint wait drained last. But waits for one kind alone show how long that
// kind takes. If LDS reads take 80 cycles, and a wait for them and a global load ends 800 cycles after the last read,
// then the reads explain 80 cycles and the load the rest. Where no kind is ruled out, the wait stays unsplit.

/** Operations that finish independently of the other kinds. */
export const Kind = { vector: 0, lds: 1, scalar: 2, store: 3 } as const;

// A shorter wait found its operations done, and says nothing of their latency.
const MIN_BLOCKED_CYCLES = 16;
// A kind is ruled out when the wait ends this many times later than its latency suggests.
const OVERDUE = 2;

/** From the issue of the newest operation to the end of a wait for its kind alone. */
export class Latencies {
  readonly #byKind = Object.values(Kind).map(() => ({ cycles: 0, waits: 0 }));

  add(kind: number, latency: number, waited: number): void {
    const sum = this.#byKind[kind];
    if (!sum || waited < MIN_BLOCKED_CYCLES) return;
    sum.cycles += latency;
    sum.waits++;
  }

  meanOf(kind: number): number | undefined {
    const sum = this.#byKind[kind];
    return sum?.cycles ? sum.cycles / sum.waits : undefined;
  }
}

interface Chargeable {
  cycles: number;
}

interface Part {
  /** The age of the newest operation when the wait ended: this time, and in all, weighted by exposed cycles. */
  age: number;
  weightedAge: number;
  readonly weights: Map<Chargeable, number>;
}

/** All executions of one wait that cover the same kinds. */
export class JointWait {
  readonly #parts = new Map<number, Part>();
  #exposed = 0;
  #weightedCycles = 0;

  covers(kind: number): boolean {
    return this.#parts.has(kind);
  }

  /** Takes the operations of one execution, the oldest first. */
  addOperation(kind: number, charge: Chargeable, age: number, exposed: number): void {
    const part = this.#parts.get(kind) ?? { age, weightedAge: 0, weights: new Map<Chargeable, number>() };
    this.#parts.set(kind, part);
    part.age = age;
    part.weights.set(charge, (part.weights.get(charge) ?? 0) + exposed);
  }

  endExecution(exposed: number, cycles: number): void {
    this.#exposed += exposed;
    this.#weightedCycles += exposed * cycles;
    for (const part of this.#parts.values()) part.weightedAge += exposed * part.age;
  }

  /** Charges what the latencies decide, and returns the cycles that they do not. */
  split(latencies: Latencies): number {
    const exposed = this.#exposed;
    if (exposed <= 0) return exposed;
    const cycles = Math.max(this.#weightedCycles / exposed, 1);
    const [last, ...others] = [...this.#parts]
      .map(([kind, { weightedAge, weights }]) => {
        const age = weightedAge / exposed;
        const latency = latencies.meanOf(kind) ?? age;
        return { weights, overdue: Math.max(age / latency || 1, 1), pending: Math.max(latency - (age - cycles), 0) };
      })
      .sort((a, b) => a.overdue - b.overdue);
    if (!last || others.some(({ overdue }) => overdue < OVERDUE * last.overdue)) return exposed;
    let rest = exposed;
    for (const { weights, pending } of others) {
      const explained = Math.min(Math.floor((exposed * pending) / cycles), rest);
      shareOut(explained, weights);
      rest -= explained;
    }
    shareOut(rest, last.weights);
    return 0;
  }
}

function shareOut(cycles: number, weights: ReadonlyMap<Chargeable, number>): void {
  let [cyclesLeft, weightLeft] = [cycles, [...weights.values()].reduce((sum, weight) => sum + weight, 0)];
  for (const [charge, weight] of weights) {
    const share = weight > 0 ? Math.round(cyclesLeft * (weight / weightLeft)) : 0;
    charge.cycles += share;
    cyclesLeft -= share;
    weightLeft -= weight;
  }
}
