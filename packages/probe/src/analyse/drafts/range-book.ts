import type { RangeNote, ValueRange } from "../../model/record.ts";

export interface KnownRange {
  readonly range: ValueRange;
  /** True when the user gave it, and false when it was inferred. */
  readonly given: boolean;
}

/** Remembers each slot's range from step to step. */
export class RangeBook {
  readonly #notesOf: (slot: string) => Promise<RangeNote[]>;
  readonly #unsaved = new Map<string, RangeNote>();

  /** `notesOf` gives what earlier records have saved. */
  constructor(notesOf: (slot: string) => Promise<RangeNote[]>) {
    this.#notesOf = notesOf;
  }

  /** The range given last, or else the widest inferred, whatever order the ranks came in. */
  async lookUp(slot: string): Promise<KnownRange | undefined> {
    const rank = ({ given, writtenAtMs, range }: RangeNote): number => (given ? writtenAtMs : range[1] - range[0]);
    return (await this.#notesOf(slot)).sort((a, b) => Number(b.given) - Number(a.given) || rank(b) - rank(a))[0];
  }

  note(slot: string, { range, given }: KnownRange): void {
    this.#unsaved.set(slot, { slot, range: [...range], given, writtenAtMs: Date.now() });
  }

  get unsaved(): RangeNote[] {
    return [...this.#unsaved.values()];
  }
}
