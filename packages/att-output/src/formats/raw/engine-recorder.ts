import { at } from "@diag/stats";
import type { Pc } from "../../model/code-index.ts";
import type { Int64 } from "../../model/int64.ts";
import { BATCH_ROWS, createTable, type Sink, type TableKind } from "../../model/records.ts";
import type { Table } from "../../model/table.ts";
import { Anomalies, type Anomaly } from "./anomalies.ts";
import { type LoadedRange, Markers } from "./markers.ts";
import type { Stitcher, StitchRules } from "./stitcher.ts";
import type { TracedWave } from "./traced-wave.ts";

export interface Place {
  readonly cu: number;
  readonly simd: number;
  readonly slot: number;
}

export interface Launch extends Place {
  readonly me: number;
  readonly pipe: number;
  readonly workgroupId?: number | undefined;
}

const PROGRAM_LOW_REGISTER = 0x0c;
const PROGRAM_HIGH_REGISTER = 0x0d;

/** What the decoders of all generations do with the tokens of one shader engine, once they have read them. */
export class EngineRecorder {
  readonly anomalies = new Anomalies();
  readonly markers: Markers;
  readonly #sink: Sink;
  readonly #stitcher: Stitcher | undefined;
  readonly #rules: StitchRules;
  readonly #tables = new Map<TableKind, Table>();
  readonly #running = new Map<number, Pc>();
  readonly #open = new Set<TracedWave>();
  readonly #programLow = new Uint32Array(8);
  readonly #programHigh = new Uint32Array(8);

  /** Without a stitcher no waves are recorded, which makes a quick pass for markers and occupancy. */
  constructor(sink: Sink, stitcher: Stitcher | undefined, rules: StitchRules, preloaded: readonly LoadedRange[]) {
    this.#sink = sink;
    this.#stitcher = stitcher;
    this.#rules = rules;
    this.markers = new Markers(preloaded);
  }

  addRow(of: TableKind, values: readonly Int64[]): void {
    let table = this.#tables.get(of);
    if (table === undefined) {
      table = createTable(of);
      this.#tables.set(of, table);
    }
    table.push(values);
    if (table.length < BATCH_ROWS) return;
    this.#sink({ kind: "rows", of, table });
    table.reset();
  }

  addTable(of: TableKind, table: Table): void {
    this.#sink({ kind: "rows", of, table });
  }

  writeComputeRegister(queue: number, address: number, value: number): void {
    if (address === PROGRAM_LOW_REGISTER) this.#programLow[queue] = value;
    if (address === PROGRAM_HIGH_REGISTER) this.#programHigh[queue] = value;
  }

  isRunning(place: Place): boolean {
    return this.#running.has(keyOf(place));
  }

  /** `traced` is the slot's recorder, where its instructions are traced. */
  startWave(time: number, launch: Launch, traced: TracedWave | undefined): void {
    const { cu, simd, slot, me, pipe, workgroupId } = launch;
    const queue = queueOf(me, pipe);
    // The registers hold bits 8-47 of the address.
    const address = ((at(this.#programHigh, queue) & 0xff) * 2 ** 32 + at(this.#programLow, queue)) * 256;
    const entry = this.markers.resolve(address);
    if (this.isRunning(launch)) this.anomalies.note("start_without_end");
    this.#running.set(keyOf(launch), entry);
    this.addRow("occupancy", [time, cu, simd, slot, 1, entry.codeObjectId, entry.address]);
    if (!traced || !this.#stitcher) return;
    if (traced.isOpen) this.#deliver(traced, time, false);
    traced.open(
      { cu, simd, slot, begin: time, end: time, contexts: 0, dispatcher: (me << 4) | pipe, workgroupId },
      entry,
    );
    this.#open.add(traced);
  }

  endWave(time: number, place: Place, traced: TracedWave | undefined): void {
    const entry = this.#running.get(keyOf(place));
    if (entry) this.addRow("occupancy", [time, place.cu, place.simd, place.slot, 0, entry.codeObjectId, entry.address]);
    else this.anomalies.note("end_without_start");
    this.#running.delete(keyOf(place));
    if (traced?.isOpen) this.#deliver(traced, time, true);
  }

  /** For an event after which no running wave can be followed through the code. */
  interruptAll(anomaly: Anomaly): void {
    this.anomalies.note(anomaly);
    for (const traced of this.#open) traced.loseTrack();
  }

  switchContext(traced: TracedWave | undefined): void {
    this.anomalies.note("context_switch");
    if (!traced?.isOpen) return;
    traced.wave.header.contexts = Math.min(traced.wave.header.contexts + 1, 255);
    traced.loseTrack();
  }

  finish(time: number): void {
    this.anomalies.note("truncated", this.#running.size);
    for (const traced of this.#open) this.#deliver(traced, time, false);
    for (const [of, table] of this.#tables) this.#sink({ kind: "rows", of, table });
    const hertz = this.markers.realtimeHertz;
    if (hertz !== undefined) this.#sink({ kind: "frequency", hertz });
  }

  #deliver(traced: TracedWave, time: number, isWhole: boolean): void {
    traced.close(time, isWhole);
    traced.isOpen = false;
    this.#open.delete(traced);
    this.#stitcher?.stitch(traced, this.#rules, this.anomalies);
    this.#sink({ kind: "wave", wave: traced.wave });
  }
}

/** The hardware queue of a micro engine and pipe. Each keeps its own registers. */
export function queueOf(me: number, pipe: number): number {
  return 4 * (me & 1) + pipe;
}

function keyOf({ cu, simd, slot }: Place): number {
  return (cu << 7) | (simd << 5) | slot;
}
