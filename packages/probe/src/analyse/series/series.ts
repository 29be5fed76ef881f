import { at } from "@diag/stats";
import type { Column } from "../../model/save.ts";
import type { Role } from "./roles.ts";

/** One column at the step being read, over the ranks. It is filled anew at each step, so a run of any length costs the same. */
export class Series {
  readonly column: Column;
  readonly role: Role;
  step = -1;
  previousStep = -1;
  /** How many steps had it before this one. */
  savesBefore = -1;
  mostRanks = 0;
  /** How many ranks have it now. `ranks` and `values` may hold stale items past that. */
  size = 0;
  readonly ranks: number[] = [];
  readonly values: number[] = [];
  low = Number.NaN;
  high = Number.NaN;
  mean = Number.NaN;
  /** The logarithms of the largest size and of the size of `low`, which several watchers need. */
  logPeak = Number.NaN;
  logLow = Number.NaN;
  isFinite = true;
  wasFinite = true;

  constructor(column: Column, role: Role) {
    this.column = column;
    this.role = role;
  }

  startStep(step: number): void {
    this.previousStep = this.savesBefore < 0 ? step : this.step;
    this.step = step;
    this.savesBefore++;
    this.size = 0;
  }

  /** Ranks come in order. A rank's later value replaces its earlier one, unless that is NaN or Inf. */
  add(rank: number, all: ArrayLike<number>, place: number): void {
    const value = all[place] ?? Number.NaN;
    const last = this.size - 1;
    if (last < 0 || this.ranks[last] !== rank) {
      this.ranks[this.size] = rank;
      this.values[this.size++] = value;
    } else if (Number.isFinite(this.values[last])) this.values[last] = value;
  }

  endStep(): void {
    let low = this.values[0] ?? 0;
    let high = low;
    let mean = low / this.size;
    for (let index = 1; index < this.size; index++) {
      const value = this.values[index] ?? 0;
      low = Math.min(low, value);
      high = Math.max(high, value);
      mean += value / this.size;
    }
    this.low = low;
    this.high = high;
    this.mean = mean;
    this.logLow = Math.log(Math.abs(low));
    this.logPeak = high <= Math.abs(low) ? this.logLow : Math.log(high);
    this.wasFinite = this.isFinite;
    this.isFinite = Number.isFinite(low) && Number.isFinite(high);
    this.mostRanks = Math.max(this.mostRanks, this.size);
  }

  ranksWhere(test: (value: number) => boolean): number[] {
    return this.ranks.slice(0, this.size).filter((_, index) => test(at(this.values, index)));
  }
}
