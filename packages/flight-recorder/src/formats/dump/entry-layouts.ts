// A training loop repeats a few calls in a fixed order, so an entry's bytes mostly equal those of an earlier entry
// but for its top-level numbers. The readers therefore decode each such layout once. After that they compare bytes
// with the layout that came next last time, and read only the numbers.
import { at } from "@diag/stats";
import { latin1toString } from "@exodus/bytes/single-byte.js";
import { type DumpBuilder, type EntryNumbers, type EntryTemplate, SHARED_NUMBERS } from "./dump-builder.ts";
import { isSame } from "./spellings.ts";

/** Adds the number at `offset` to `numbers`, and gives the offset after it; -1 if no number is there. */
export type NumberReader = (offset: number, numbers: EntryNumbers) => number;

/** Where an entry starts, where each of its top-level numbers starts and ends, and where the entry ends. */
export type Bounds = readonly number[];

interface Layout {
  /** Of the first entry that had it. */
  readonly bounds: Bounds;
  readonly template: EntryTemplate;
  next: Layout | undefined;
}

// Making one string of the joined parts is far quicker than one of each.
let keyBytes = new Uint8Array(0);

export class EntryLayouts {
  private readonly known = new Map<string, Layout>();
  private previous: Layout | undefined;
  private readonly bytes: Uint8Array;
  private readonly view: DataView;
  private readonly builder: DumpBuilder;
  private readonly readNumber: NumberReader;

  constructor(bytes: Uint8Array, builder: DumpBuilder, readNumber: NumberReader) {
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.builder = builder;
    this.readNumber = readNumber;
  }

  /** Adds the entry at `offset` if it has the expected layout, and gives the offset after it; otherwise -1. */
  addExpected(offset: number): number {
    const expected = this.previous?.next;
    return expected ? this.add(expected, offset) : -1;
  }

  /** Adds an entry if its layout is known, or can be learnt from the template that `decode` gives for its text. */
  addScanned(bounds: Bounds, decode?: (textWithoutNumbers: string) => EntryTemplate | undefined): boolean {
    const key = this.keyOf(bounds);
    const layout = this.known.get(key) ?? this.remember(key, bounds, decode?.(key));
    return layout !== undefined && this.add(layout, at(bounds, 0)) >= 0;
  }

  /** Remembers the layout of an entry that was added another way. */
  learn(bounds: Bounds, template: EntryTemplate): void {
    this.remember(this.keyOf(bounds), bounds, template);
  }

  forget(): void {
    this.known.clear();
    this.previous = undefined;
  }

  private remember(key: string, bounds: Bounds, template: EntryTemplate | undefined): Layout | undefined {
    if (!template || bounds.length !== 2 * template.numberCount + 2) return undefined;
    const layout = { bounds, template, next: undefined };
    this.known.set(key, layout);
    return layout;
  }

  private add(layout: Layout, start: number): number {
    const { bounds } = layout;
    let offset = start;
    SHARED_NUMBERS.count = 0;
    for (let part = 0; offset >= 0; part += 2) {
      const from = bounds[part] ?? 0;
      const length = (bounds[part + 1] ?? 0) - from;
      if (!isSame(this.view, from, this.view, offset, length)) return -1;
      offset += length;
      if (part + 2 === bounds.length) break;
      offset = this.readNumber(offset, SHARED_NUMBERS);
    }
    if (offset < 0) return -1;
    this.builder.add(layout.template, SHARED_NUMBERS);
    if (this.previous) this.previous.next = layout;
    this.previous = layout;
    return offset;
  }

  private keyOf(bounds: Bounds): string {
    const { bytes } = this;
    const span = at(bounds, bounds.length - 1) - at(bounds, 0);
    if (span > keyBytes.length) keyBytes = new Uint8Array(2 * span);
    let length = 0;
    for (let part = 0; part < bounds.length; part += 2) {
      const end = bounds[part + 1] ?? 0;
      for (let offset = bounds[part] ?? 0; offset < end; offset++) keyBytes[length++] = bytes[offset] ?? 0;
    }
    return latin1toString(keyBytes.subarray(0, length));
  }
}
