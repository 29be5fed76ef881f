import type { CodeIndex } from "../../model/code-index.ts";
import { UNMATCHED } from "../../model/wave.ts";
import { COUNTERS, type Counter, effectOf, type FlatList, generationOf, type WaitRules } from "./wait-rules.ts";

/** The rows of one counter's pending operations, oldest first. */
class Queue {
  readonly #rows: number[] = [];
  #head = 0;
  #tail = 0;
  isUnordered = false;

  push(row: number): void {
    this.#rows[this.#tail++] = row;
  }

  /** Moves all but the newest `kept` to `sources` from `at` on, and returns where they end. */
  drain(sources: number[], at: number, kept = 0): number {
    let end = at;
    while (this.#tail - this.#head > kept) sources[end++] = this.#rows[this.#head++] ?? 0;
    if (this.#head === this.#tail) this.#head = this.#tail = 0;
    return end;
  }

  clear(): void {
    this.#head = this.#tail = 0;
    this.isUnordered = false;
  }
}

interface Limit {
  readonly queue: Queue;
  readonly pending: number;
  /** The flat operations that this counter takes first, and those that it adds to a list that is not empty. */
  readonly flatBefore: Queue | undefined;
  readonly flatAfter: Queue | undefined;
}

interface Step {
  readonly queues: readonly Queue[];
  readonly unorders: readonly Queue[];
  readonly limits: readonly Limit[];
  readonly isOneList: boolean;
}

/** Follows one wave at a time, and tells for each wait which operations it waits for. */
export class WaitTracker {
  /** After `step`: the rows that were waited for, one counter's after another's. */
  readonly sources: number[] = [];
  /** After `step`: where each counter's list ends in `sources`. */
  readonly listEnds = new Int32Array(COUNTERS.length);
  sourceCount = 0;
  readonly #queues = new Map<Counter | FlatList, Queue>();
  readonly #steps: (Step | undefined)[];

  constructor(code: CodeIndex, gfxip: number, rules: WaitRules) {
    this.#steps = code.document.rows.map(({ isa }) => this.#compile(isa, gfxip, rules));
  }

  concerns(row: number): boolean {
    return this.#steps[row] !== undefined;
  }

  startWave(): void {
    for (const queue of this.#queues.values()) queue.clear();
  }

  /** Takes the wave's next instruction, and returns the number of lists that it waited for. */
  step(row: number): number {
    const step = row === UNMATCHED || row >= this.#steps.length ? undefined : this.#steps[row];
    this.sourceCount = 0;
    if (step === undefined) return 0;
    for (const queue of step.queues) queue.push(row);
    for (const queue of step.unorders) queue.isUnordered = true;
    return step.limits.length > 0 ? this.#wait(step) : 0;
  }

  #wait({ limits, isOneList }: Step): number {
    const { sources } = this;
    let [lists, end] = [0, 0];
    for (const { queue, pending, flatBefore, flatAfter } of limits) {
      if (pending === 0) queue.isUnordered = false;
      if (queue.isUnordered) continue;
      const start = end;
      end = queue.drain(sources, flatBefore?.drain(sources, start) ?? start, pending);
      if (end === start) continue;
      end = flatAfter?.drain(sources, end) ?? end;
      this.listEnds[isOneList ? 0 : lists] = end;
      lists = isOneList ? 1 : lists + 1;
    }
    this.sourceCount = end;
    return lists;
  }

  #compile(isa: string, gfxip: number, rules: WaitRules): Step | undefined {
    const effect = effectOf(isa, gfxip, rules);
    if (effect === undefined) return undefined;
    const queue = (name: Counter | FlatList): Queue => {
      const known = this.#queues.get(name) ?? new Queue();
      this.#queues.set(name, known);
      return known;
    };
    if (effect.kind === "memory") {
      return { queues: effect.queues.map(queue), unorders: effect.unorders.map(queue), limits: [], isOneList: false };
    }
    const { lds, load, store } = generationOf(gfxip);
    const limits = effect.limits.map(({ counter, pending }) => {
      const flat = counter === lds || counter === load ? "flatLoads" : counter === store ? "flatStores" : undefined;
      const flatAfter = counter === lds ? queue("flatStores") : undefined;
      return { queue: queue(counter), pending, flatBefore: flat && queue(flat), flatAfter };
    });
    return { queues: [], unorders: [], limits, isOneList: effect.isOneList };
  }
}
