import { getOrSet } from "@diag/stats";
import { type Column, type Layout, numberColumn, type Save } from "../../model/save.ts";

// It must have been saved this often, and then missed as many of its turns.
const LASTING_SAVES = 3;
// A value that is saved on an event, such as a new best, has no turns to miss.
const MAX_UNEVENNESS = 2;

/** A key, or one number of its dict, and when it was saved. */
export interface Presence {
  readonly column: Column;
  readonly firstStep: number;
  lastStep: number;
  saves: number;
  longestSpacing: number;
  lastSavedAtMs: number;
  lastPauseMs: number;
}

/** Knows what a phase has saved at regular steps, and so what it no longer saves. */
export class Roster {
  readonly #byName = new Map<string, Presence>();
  readonly #byLayout = new Map<Layout, Presence[]>();
  #lastStep = 0;
  #lastSavedAtMs = 0;

  see({ step, layout, writtenAtMs, unscheduled }: Save): void {
    if (unscheduled) return;
    this.#lastStep = step;
    this.#lastSavedAtMs = Math.max(this.#lastSavedAtMs, writtenAtMs);
    for (const one of getOrSet(this.#byLayout, layout, () => this.#enrol(layout, step))) {
      if (one.lastStep === step) continue;
      one.saves++;
      one.longestSpacing = Math.max(one.longestSpacing, step - one.lastStep);
      one.lastStep = step;
      one.lastPauseMs = writtenAtMs - one.lastSavedAtMs;
      one.lastSavedAtMs = writtenAtMs;
    }
  }

  /** What stopped while the rest went on: a key as a whole, or else its numbers. */
  stopped(): Presence[] {
    const stopped = [...this.#byName.values()].filter((one) => this.#hasStopped(one));
    const wholeKeys = new Set(stopped.flatMap(({ column }) => (column.layer === undefined ? column.key : [])));
    return stopped.filter(({ column }) => column.layer === undefined || !wholeKeys.has(column.key));
  }

  #hasStopped({ firstStep, lastStep, saves, longestSpacing, lastSavedAtMs, lastPauseMs }: Presence): boolean {
    return (
      saves >= LASTING_SAVES &&
      longestSpacing * (saves - 1) <= MAX_UNEVENNESS * (lastStep - firstStep) &&
      this.#lastStep - lastStep >= LASTING_SAVES * longestSpacing &&
      // A key whose step is the epoch ends early by number, but not by the clock.
      this.#lastSavedAtMs - lastSavedAtMs > 1.5 * lastPauseMs
    );
  }

  #enrol({ keys, columns }: Layout, step: number): Presence[] {
    const inDicts = columns.flatMap((column) => (column?.layer === undefined ? [] : column));
    const counts = { firstStep: step, lastStep: step, saves: 1, longestSpacing: 0, lastSavedAtMs: 0, lastPauseMs: 0 };
    return [...[...keys].map((key) => numberColumn(key, [])), ...inDicts].map((column) =>
      getOrSet(this.#byName, column.name, () => ({ column, ...counts })),
    );
  }
}
