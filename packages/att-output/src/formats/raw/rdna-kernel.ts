import { createTable } from "../../model/records.ts";
import type { Table } from "../../model/table.ts";
import { instantiate, type WasmMemory } from "../../model/wasm-module.ts";
import { State, UNMATCHED, type Wave } from "../../model/wave.ts";
import type { RdnaHeader } from "./header.ts";
import { At, SLOTS, Slot } from "./rdna-memory.ts";
import { writeOpTable, writeTokenTable } from "./rdna-tokens.ts";

type Globals = "isGfx12" | "targetCu" | "clock" | "isFull" | "otherSimdCount" | "realtimeCount" | "heldCount";

interface Exports extends WasmMemory, Readonly<Record<Globals, { value: number }>> {
  run(unit: number, until: number, end: number): number;
  execute(word: number): void;
  releaseHeld(): void;
  enter(slot: number, state: number, time: number): void;
}

// Each instance reserves gigabytes of address space, so one that is done with waits here for the next file.
const spareInstances: Exports[] = [];

/** The WebAssembly half of the gfx11 and gfx12 decoder: it keeps the clock, and stages what the waves do. */
export class RdnaKernel {
  readonly wasm: Exports;
  readonly view: DataView;
  readonly #otherSimd = createTable("other_simd");
  readonly #realtime = createTable("realtime");

  constructor(header: RdnaHeader) {
    this.wasm = spareInstances.pop() ?? instantiate<Exports>("rdna-tokens");
    const { wasm } = this;
    this.view = new DataView(wasm.memory.buffer);
    new Uint8Array(wasm.memory.buffer).fill(0, 0, At.held);
    writeTokenTable(new DataView(wasm.memory.buffer, At.tokens), header.gfxip);
    writeOpTable(new DataView(wasm.memory.buffer, At.ops), header);
    for (const counter of [wasm.clock, wasm.isFull, wasm.otherSimdCount, wasm.realtimeCount, wasm.heldCount])
      counter.value = 0;
    wasm.isGfx12.value = Number(header.gfxip === 12);
    wasm.targetCu.value = header.targetCu;
    for (let slot = 0; slot < SLOTS; slot++) new Uint8Array(wasm.memory.buffer, addressOf(slot), Slot.time).fill(0);
  }

  release(): void {
    spareInstances.push(this.wasm);
  }

  loadWindow(bytes: Uint8Array): void {
    new Uint8Array(this.view.buffer).set(bytes, At.window);
  }

  advance(cycles: number): void {
    if (cycles === 0) return;
    this.wasm.releaseHeld();
    this.wasm.clock.value += cycles;
  }

  openSlot(slot: number, time: number): void {
    const at = addressOf(slot);
    this.view.setInt32(at + Slot.isOpen, 1, true);
    this.view.setInt32(at + Slot.state, State.idle, true);
    this.view.setFloat64(at + Slot.last, time, true);
    this.view.setFloat64(at + Slot.lastEnd, Infinity, true);
  }

  closeSlot(slot: number, time: number): void {
    this.wasm.enter(addressOf(slot), State.empty, time);
    this.view.setInt32(addressOf(slot) + Slot.isOpen, 0, true);
  }

  /** Moves a slot's staged instructions and states to the end of `wave`. */
  collect(slot: number, wave: Wave): void {
    const { view } = this;
    const { buffer } = view;
    const at = addressOf(slot);
    const [first, length] = [wave.length, view.getInt32(at + Slot.length, true)];
    wave.resize(first + length);
    wave.time.set(new Float64Array(buffer, at + Slot.time, length), first);
    wave.category.set(new Uint8Array(buffer, at + Slot.category, length), first);
    wave.stall.set(new Int32Array(buffer, at + Slot.stall, length), first);
    wave.duration.set(new Int32Array(buffer, at + Slot.duration, length), first);
    wave.row.fill(UNMATCHED, first, wave.length);
    view.setInt32(at + Slot.length, 0, true);

    const count = view.getInt32(at + Slot.stateCount, true);
    if (count === 0) return;
    // The first entry may continue the last one that was collected.
    wave.extendState(view.getUint8(at + Slot.states), view.getInt32(at + Slot.stateCycles, true));
    const firstState = wave.stateCount;
    wave.resizeStates(firstState + count - 1);
    wave.state.set(new Uint8Array(buffer, at + Slot.states + 1, count - 1), firstState);
    wave.stateCycles.set(new Int32Array(buffer, at + Slot.stateCycles + 4, count - 1), firstState);
    view.setInt32(at + Slot.stateCount, 0, true);
  }

  /** The staged records of the neighbouring SIMD, valid until the next call. */
  collectOtherSimd(): Table {
    return this.#collectRows(this.#otherSimd, At.otherSimd, this.wasm.otherSimdCount);
  }

  /** The staged realtime samples, valid until the next call. */
  collectRealtime(): Table {
    return this.#collectRows(this.#realtime, At.realtime, this.wasm.realtimeCount);
  }

  #collectRows(table: Table, at: number, count: { value: number }): Table {
    table.reset(count.value).cells.set(new Float64Array(this.view.buffer, at, count.value * table.width));
    count.value = 0;
    return table;
  }
}

function addressOf(slot: number): number {
  return At.slots + slot * Slot.bytes;
}
