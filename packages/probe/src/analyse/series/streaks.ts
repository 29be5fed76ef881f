import { type Onset, Stretch } from "../../model/episode.ts";

// A value that flickers for a month must not fill the memory. Past this many, the last stretch takes in the rest.
export const MAX_STRETCHES = 200;

/** The stretches in which a condition held, each with a note from its first save. */
export class Streaks<Note> {
  readonly all: { stretch: Stretch; note: Note }[] = [];
  #open: Stretch | undefined;

  get isOpen(): boolean {
    return this.#open !== undefined;
  }

  copyFrom(other: Streaks<Note>): void {
    this.all.push(...other.all.map(({ stretch, note }) => ({ stretch: stretch.copy(), note })));
    this.#open = other.#open && this.all.at(-1)?.stretch;
  }

  holds(onset: Onset, describe: () => { ranks: readonly number[]; note: Note }): void {
    if (!this.#open && this.all.length < MAX_STRETCHES) {
      const { ranks, note } = describe();
      this.all.push({ stretch: new Stretch(onset, ranks), note });
    }
    this.#open = this.all.at(-1)?.stretch;
    this.#open?.add(onset.step);
  }

  fails(step: number): void {
    if (this.#open) this.#open.recoveredAt = step;
    this.#open = undefined;
  }
}
