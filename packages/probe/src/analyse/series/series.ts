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
  low = 0;
  high = 0;
  mean = 0;

  constructor(column: Column, role: Role) {
    this.column = column;
    this.role = role;
  }

  get isFinite(): boolean {
    return Number.isFinite(this.low) && Number.isFinite(this.high);
  }

  startStep(step: number): void {
    this.previousStep = this.savesBefore < 0 ? step : this.step;
    this.step = step;
    this.savesBefore++;
    this.size = 0;
  }

  /** Ranks come in order. A rank's later value replaces its earlier one, unless that is NaN or Inf. */
  add(rank: number, value: number): void {
    const last = this.size - 1;
    if (last < 0 || this.ranks[last] !== rank) {
      this.ranks[this.size] = rank;
      this.values[this.size++] = value;
    } else if (Number.isFinite(this.values[last])) this.values[last] = value;
  }

  endStep(): void {
    this.low = Infinity;
    this.high = -Infinity;
    this.mean = 0;
    for (let index = 0; index < this.size; index++) {
      const value = this.values[index] ?? 0;
      this.low = Math.min(this.low, value);
      this.high = Math.max(this.high, value);
      this.mean += value / this.size;
    }
    this.mostRanks = Math.max(this.mostRanks, this.size);
  }

  ranksWhere(test: (value: number) => boolean): number[] {
    return this.ranks.slice(0, this.size).filter((_, index) => test(at(this.values, index)));
  }
}
