import { concatBytes } from "@diag/io";
import { getOrSet } from "@diag/stats";
import type { EntryFacts, Phase, Plain, RecordFacts } from "../../model/record.ts";
import { logPath } from "../../model/run-layout.ts";
import { FRAME, frameOf, LOG_START, type LoggedLayout, type Note, ROW, viewOf } from "./frames.ts";

// Small enough to upload again while it grows, and large enough that 50 million numbers take 200 files.
const FILE_BYTES = 2 * 2 ** 20;

/** Bytes to add to a file of the run. */
export interface Appendix {
  readonly path: string;
  readonly bytes: Uint8Array;
}

type NamedNumber = [path: LoggedLayout["numbers"][number], value: number];

/** Turns one writer's saves of one phase into the bytes of its log. */
export class LogEncoder {
  readonly #owner: { phase: Phase; rank: number; writer: string };
  readonly #layoutIds = new Map<string, number>();
  #part = 0;
  #size = 0;

  constructor(phase: Phase, rank: number, writer: string) {
    this.#owner = { phase, rank, writer };
  }

  row(step: number, facts: RecordFacts, entries: readonly EntryFacts[]): Appendix {
    const numbers: NamedNumber[] = [];
    const others: EntryFacts[] = [];
    for (const entry of entries) {
      const own = isBare(entry) ? numbersOf(entry.value, [entry.key]) : undefined;
      for (const number of own ?? []) numbers.push(number);
      if (!own) others.push(entry);
    }
    const { worldSize, unscheduled } = facts;
    const layout = {
      worldSize,
      unscheduled,
      numbers: numbers.map(([path]) => path),
      others: others.map(({ key }) => key),
    };

    if (this.#size >= FILE_BYTES) this.startNewFile();
    const frames: Uint8Array[] = [];
    const id = getOrSet(this.#layoutIds, JSON.stringify(layout), () => {
      frames.push(jsonFrame(FRAME.layout, { id: this.#layoutIds.size, ...layout }));
      return this.#layoutIds.size;
    });
    const row = new Uint8Array(ROW.numbers + 8 * numbers.length);
    const view = viewOf(row);
    view.setUint8(0, FRAME.row);
    view.setUint32(ROW.layout, id, true);
    view.setFloat64(ROW.step, step, true);
    view.setFloat64(ROW.writtenAtMs, facts.writtenAtMs, true);
    view.setUint32(ROW.dropped, facts.dropped, true);
    for (const [index, [, value]] of numbers.entries()) view.setFloat64(ROW.numbers + 8 * index, value, true);
    return this.#append([...frames, frameOf(others.length > 0 ? concatBytes([row, jsonBytes(others)]) : row)]);
  }

  note(note: Note): Appendix {
    return this.#append([jsonFrame(FRAME.note, note)]);
  }

  /** After a failed write too, which may have left half a frame. */
  startNewFile(): void {
    this.#part++;
    this.#size = 0;
    this.#layoutIds.clear();
  }

  #append(frames: readonly Uint8Array[]): Appendix {
    const bytes = concatBytes(this.#size === 0 ? [LOG_START, ...frames] : frames);
    this.#size += bytes.length;
    return { path: logPath({ ...this.#owner, part: this.#part }), bytes };
  }
}

/** Whether an entry is only its value. One with NaN is rare, and keeps the form that says which texts are numbers. */
function isBare({ key: _key, value: _value, ...rest }: EntryFacts): boolean {
  return Object.values(rest).every((field) => field === undefined);
}

/** A number, or those of a dict that holds nothing else. */
function numbersOf(value: Plain | undefined, path: NamedNumber[0]): NamedNumber[] | undefined {
  if (typeof value === "number") return [[path, value]];
  if (typeof value !== "object" || value === null || Array.isArray(value)) return undefined;
  const children = Object.entries(value).map(([name, child]) => numbersOf(child, [...path, name]));
  return children.length > 0 && children.every((child) => child !== undefined) ? children.flat() : undefined;
}

function jsonBytes(document: object): Uint8Array {
  return new TextEncoder().encode(JSON.stringify(document));
}

function jsonFrame(type: number, document: object): Uint8Array {
  return frameOf(concatBytes([Uint8Array.of(type), jsonBytes(document)]));
}
