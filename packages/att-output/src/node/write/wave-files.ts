import { closeSync, fstatSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import type { WaitTracker } from "../../analyse/waits/wait-tracker.ts";
import type { LineNumbers } from "../../model/line-numbers.ts";
import { COLUMNS } from "../../model/records.ts";
import type { SpooledTable } from "../../model/storage/spooled-table.ts";
import { Table } from "../../model/table.ts";
import type { Wave } from "../../model/wave.ts";
import { Columns, type JsonOutput, Verbatim, type Writable } from "./json-output.ts";

/** The columns that are kept for each written wave. `lacksLaunch` is 1 while its file names no dispatcher. */
const Written = { begin: 0, end: 1, cu: 2, lacksLaunch: 3 } as const;
type BySlot = Map<number, Table>;

// The viewer cannot draw a wave with fewer states and no instructions.
const MIN_STATES = 3;
const PIECE_CHARACTERS = 2 ** 9;

/** Writes one file for each wave, and remembers them for `filenames.json`. */
export class WaveFiles {
  readonly #dir: string;
  readonly #json: JsonOutput;
  readonly #lines: LineNumbers;
  readonly #written = new Map<number, Map<number, BySlot>>();

  constructor(dir: string, json: JsonOutput, lines: LineNumbers) {
    this.#dir = dir;
    this.#json = json;
    this.#lines = lines;
  }

  /** Without `waits`, the file is what AMD's Python writer makes. Returns false for a wave that gets no file. */
  write(se: number, wave: Wave, waits: WaitTracker | undefined): boolean {
    if (wave.length === 0 && wave.stateCount < MIN_STATES) return false;
    const { cu, simd, slot, begin, end, contexts, dispatcher, workgroupId, clusterId } = wave.header;
    const written = this.#writtenIn(se, simd, slot);
    const id = written.length;
    written.push([begin, end, cu, Number([dispatcher, workgroupId, clusterId].every((value) => value === undefined))]);
    this.#lines.numberUnmatched(wave);

    const head = { name: `SE${se}`, duration: end - begin };
    const { time, category, stall, duration, state, stateCycles } = wave;
    const instructions = new Columns([time, category, stall, duration, this.#lines.ofWave(wave)], wave.length);
    const timeline = new Columns([state, stateCycles], wave.stateCount);
    const body = { cu, id, simd, slot, begin, end, instructions, timeline };
    const path = join(this.#dir, fileName(se, simd, slot, id));
    if (waits === undefined) {
      const counts = { num_stitched: wave.length, num_insts: wave.length };
      this.#json.writeFile(path, { ...head, wave: { ...body, waitcnt: [] }, ...counts });
      return true;
    }
    const counts = { num_stitched: wave.length - wave.countUnmatched(), num_insts: wave.length };
    const waitcnt = new Verbatim(this.#waitLists(wave, waits));
    const launch = launchFields(dispatcher, workgroupId, clusterId);
    // `wave` comes last, so that `addLaunches` can append to it.
    this.#json.writeFile(path, { ...head, ...counts, wave: { ...body, waitcnt, contexts, ...launch } });
    return true;
  }

  /** Gives waves that lack them the dispatcher and workgroup of their occupancy record, which came after them. */
  addLaunches(se: number, occupancy: SpooledTable): void {
    const { start, me, pipe, workgroupId, clusterId, cu, simd, slot, time } = COLUMNS.occupancy;
    let lacking: Map<string, string> | undefined;
    occupancy.forEachRow((table, row) => {
      const value = (column: number): number => table.get(row, column);
      // Decoders before 0.2 leave all of these 0.
      if (!value(start) || !(value(me) || value(pipe) || value(workgroupId) || value(clusterId))) return;
      lacking ??= this.#filesLackingLaunch(se);
      const key = [cu, simd, slot, time].map(value).join();
      const name = lacking.get(key);
      if (name === undefined) return;
      lacking.delete(key);
      const launch = launchFields((value(me) << 4) | value(pipe), value(workgroupId), value(clusterId));
      const file = openSync(join(this.#dir, name), "r+");
      try {
        writeSync(file, `,${JSON.stringify(launch).slice(1)}}`, fstatSync(file).size - "}}".length);
      } finally {
        closeSync(file);
      }
    });
  }

  /** The `wave_filenames` of `filenames.json`: by engine, SIMD, slot and wave number. */
  listing(): Writable {
    const mapValues = <T>(map: Map<number, T>, change: (value: T, key: number) => Writable): Writable =>
      new Map([...map].map(([key, value]) => [key, change(value, key)]));
    const listSlot = (written: Table, ...place: [number, number, number]): Writable =>
      new Map(
        Array.from({ length: written.length }, (_, id) => [
          id,
          [fileName(...place, id), written.get(id, Written.begin), written.get(id, Written.end)],
        ]),
      );
    return mapValues(this.#written, (simds, se) =>
      mapValues(simds, (slots, simd) => mapValues(slots, (written, slot) => () => listSlot(written, se, simd, slot))),
    );
  }

  /** By CU, SIMD, slot and begin time. */
  #filesLackingLaunch(se: number): Map<string, string> {
    const files = new Map<string, string>();
    for (const [simd, slots] of this.#written.get(se) ?? []) {
      for (const [slot, written] of slots) {
        for (let id = 0; id < written.length; id++) {
          const [begin, , cu, lacksLaunch] = written.row(id);
          if (lacksLaunch) files.set([cu, simd, slot, begin].join(), fileName(se, simd, slot, id));
        }
      }
    }
    return files;
  }

  #writtenIn(se: number, simd: number, slot: number): Table {
    const simds = this.#written.get(se) ?? new Map<number, BySlot>();
    const slots: BySlot = simds.get(simd) ?? new Map();
    const written = slots.get(slot) ?? new Table(Object.keys(Written).length);
    this.#written.set(se, simds.set(simd, slots.set(slot, written)));
    return written;
  }

  /** `[[wait line, [[source line, 0], ...]], ...]`, with an entry for each counter of each wait that was run. */
  *#waitLists(wave: Wave, waits: WaitTracker): Generator<string> {
    waits.startWave();
    let [text, separator] = ["[", ""];
    for (let index = 0; index < wave.length; index++) {
      const row = wave.row[index] ?? 0;
      for (let list = 0, lists = waits.step(row), start = 0; list < lists; list++) {
        text += `${separator}[${this.#lines.of(row)},`;
        for (const first = start; start < (waits.listEnds[list] ?? 0); start++) {
          text += `${start === first ? "[" : ","}[${this.#lines.of(waits.sources[start] ?? 0)},0]`;
        }
        text += "]]";
        separator = ",";
      }
      if (text.length < PIECE_CHARACTERS) continue;
      yield text;
      text = "";
    }
    yield `${text}]`;
  }
}

function fileName(se: number, simd: number, slot: number, id: number): string {
  return `se${se}_sm${simd}_sl${slot}_wv${id}.json`;
}

function launchFields(
  dispatcher?: number,
  workgroupId?: number,
  clusterId?: number,
): Record<string, number | undefined> {
  const queue = dispatcher === undefined ? {} : { dispatcher, me_id: dispatcher >> 4, pipe_id: dispatcher & 0xf };
  return { ...queue, workgroup_id: workgroupId, cluster_id: clusterId };
}
