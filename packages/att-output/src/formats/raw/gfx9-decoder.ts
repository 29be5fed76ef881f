// A gfx9 trace is a stream of whole-byte tokens, whose low 4 bits give the type and so the length.
// Source: https://github.com/ROCm/rocm-systems/blob/03152af8ea81f58eb1ec611f3a83047fbe9657da/projects/rocprof-trace-decoder/source/gfx9/gfx9token.h
import { toInt64 } from "../../model/int64.ts";
import { Category } from "../../model/wave.ts";
import { type EngineRecorder, type Place, queueOf } from "./engine-recorder.ts";
import { Gfx9Wave, TICK } from "./gfx9-wave.ts";
import type { Gfx9Header } from "./header.ts";
import { MARKER_REGISTER } from "./markers.ts";
import { bitField, TraceWindow } from "./trace-window.ts";

const TOKEN_BYTES = Uint8Array.of(2, 8, 8, 4, 2, 6, 2, 2, 2, 2, 2, 8, 6, 4, 8, 6);
const Type = {
  misc: 0,
  absoluteTime: 1,
  register: 2,
  waveStart: 3,
  privilegedRegister: 5,
  waveEnd: 6,
  instructionKind: 10,
  shaderData: 12,
  issue: 13,
  counters: 14,
  computeRegister: 15,
} as const;
const Misc = { timeReset: 1, packetsLost: 2, saveContext: 6 } as const;

const SLOTS_PER_SIMD = 16;
const REALTIME_REGISTER = 0xc343;
const REALTIME_OPENER = 5;
// A wave start with a higher count is really a context save or restore.
const MAX_START_COUNT = 64;
const [JUMP_OP, TRAP_OP] = [7, 29];

/** By op: the category, and the cycles by which its pipe reports late. */
const OPS: Readonly<Record<number, readonly [category: number, lagCycles: number]>> = {
  0: [Category.smem, 5],
  16: [Category.smem, 5],
  1: [Category.salu, 5],
  17: [Category.salu, 5],
  [JUMP_OP]: [Category.salu, 0],
  2: [Category.vmem, 0],
  3: [Category.vmem, 0],
  4: [Category.flat, 0],
  14: [Category.flat, 0],
  6: [Category.lds, 1],
  5: [Category.valu, 2],
  18: [Category.valu, 2],
  28: [Category.valu, 2],
  12: [Category.taken, 1],
  13: [Category.notTaken, 1],
  15: [Category.message, 1],
  [TRAP_OP]: [Category.contextSwitch, 0],
};

/** Reads the tokens of a gfx9 trace. Bit ranges are inclusive and count from a token's low bit. */
export class Gfx9Decoder {
  readonly #targetCu: number;
  readonly #window: TraceWindow;
  readonly #ahead: TraceWindow;
  readonly #recorder: EngineRecorder;
  readonly #slots = Array.from({ length: 4 * SLOTS_PER_SIMD }, () => new Gfx9Wave());
  readonly #lastCounterSample = new Map<number, { time: number; step: number }>();
  #realtimeWords: number[] = [];
  #timeBase: number | undefined;
  /** Which SIMD's turn it is at cycle 0. The trace does not say, so it moves on whenever it proves wrong. */
  #phase = 15;
  #at = 0;
  #clock = 0;

  constructor({ targetCu }: Gfx9Header, window: TraceWindow, recorder: EngineRecorder) {
    this.#targetCu = targetCu;
    this.#window = window;
    this.#ahead = new TraceWindow(window.file);
    this.#recorder = recorder;
  }

  /** Decodes the tokens that start in the window, and returns how many bytes that consumed. */
  decodeWindow(): number {
    const { view, limit, filled } = this.#window;
    let at = 0;
    while (at < limit) {
      const word = view.getInt32(at, true);
      const type = word & 0xf;
      const end = at + (TOKEN_BYTES[type] ?? 0);
      if (end > filled) return filled;
      if (type !== Type.absoluteTime) this.#clock += TICK * ((word >> 4) & (type === Type.misc ? 0xff : 1));
      this.#at = at;
      if (type === Type.issue) this.#issue(word);
      else if (type === Type.instructionKind) this.#instructionKind(word);
      else if (type === Type.misc) this.#misc(word, end);
      else this.#takeRareToken(type);
      at = end;
    }
    return at;
  }

  finish(): void {
    this.#recorder.finish(this.#clock);
  }

  #issue(word: number): void {
    const simd = (word >> 5) & 3;
    for (let statuses = (word >> 8) & 0xfffff, slot = 0; statuses !== 0; statuses >>= 2, slot++) {
      const traced = this.#slots[simd * SLOTS_PER_SIMD + slot];
      if (statuses & 3 && traced?.isOpen) traced.issue(this.#clock, statuses & 3);
    }
  }

  #instructionKind(word: number): void {
    const simd = (word >> 9) & 3;
    const op = (word >> 11) & 0x1f;
    const traced = this.#slots[simd * SLOTS_PER_SIMD + ((word >> 5) & 0xf)];
    if (!traced?.isOpen || !traced.hasPending) return;
    if (traced.isOutOfPhase()) this.#phase++;
    const kind = OPS[op];
    if (kind === undefined) {
      this.#recorder.anomalies.note("replay");
      traced.discard();
      return;
    }
    const index = traced.complete(this.#clock, kind[0], (((this.#phase + simd) % 4) + kind[1]) >> 2);
    if (op === JUMP_OP) traced.jumps.push(index);
    if (op === TRAP_OP) {
      this.#recorder.anomalies.note("trap");
      traced.matchLimit = Math.min(traced.matchLimit, index);
    }
  }

  #misc(word: number, end: number): void {
    const kind = (word >> 13) & 7;
    if (kind === Misc.packetsLost) this.#recorder.interruptAll("data_lost");
    if (kind === Misc.saveContext) this.#recorder.interruptAll("context_switch");
    const absolute = kind === Misc.timeReset ? this.#nextAbsoluteTime(this.#window.start + end) : undefined;
    if (absolute === undefined) return;
    this.#timeBase ??= absolute - this.#clock + TICK;
    if (absolute > this.#timeBase) this.#clock = TICK * Math.floor((absolute - this.#timeBase) / TICK);
  }

  /** After a reset, the time comes in a later token. Gives up at another reset. */
  #nextAbsoluteTime(from: number): number | undefined {
    const ahead = this.#ahead;
    for (let position = from; position < ahead.file.size; ) {
      if (position < ahead.start || position >= ahead.start + ahead.limit) ahead.load(position);
      const at = position - ahead.start;
      const word = ahead.view.getUint16(at, true);
      const type = word & 0xf;
      const length = TOKEN_BYTES[type] ?? 0;
      if (at + length > ahead.filled || (type === Type.misc && word >> 13 === Misc.timeReset)) break;
      if (type === Type.absoluteTime) return bitField(ahead.view, 8 * at + 16, 48);
      position += length;
    }
    return undefined;
  }

  #takeRareToken(type: number): void {
    if (type === Type.waveStart) this.#waveStart();
    else if (type === Type.waveEnd) this.#recorder.endWave(this.#clock, this.#place(), this.#traced());
    else if (type === Type.register) this.#register();
    else if (type === Type.counters) this.#counters();
    else if (type === Type.computeRegister || type === Type.privilegedRegister) {
      this.#recorder.writeComputeRegister(this.#queue(), this.#bits(9, 15), this.#bits(16, 47));
    } else if (type === Type.shaderData) {
      const { cu, simd, slot } = this.#place();
      this.#recorder.addRow("shaderdata", [this.#clock, this.#bits(16, 47), cu, simd, slot, 0]);
    }
  }

  #waveStart(): void {
    const launch = { ...this.#place(), pipe: this.#bits(16, 17), me: this.#bits(18, 19) };
    if (this.#bits(22, 28) > MAX_START_COUNT) this.#recorder.switchContext(this.#traced());
    else if (!this.#recorder.isRunning(launch)) this.#recorder.startWave(this.#clock, launch, this.#traced());
  }

  #register(): void {
    const [address, value] = [this.#bits(16, 31), this.#bits(32, 63)];
    if (address === MARKER_REGISTER) this.#recorder.markers.write(this.#queue(), value);
    if (address !== REALTIME_REGISTER || (this.#realtimeWords.length === 0 && value !== REALTIME_OPENER)) return;
    this.#realtimeWords.push(value);
    // The low half is read twice, so that a carry between the reads shows.
    const [, low = 0, high = 0, lowAgain] = this.#realtimeWords;
    if (lowAgain === undefined) return;
    this.#realtimeWords = [];
    const realtime = (BigInt(high + Number(lowAgain < low)) << 32n) + BigInt(lowAgain);
    this.#recorder.addRow("realtime", [this.#clock, toInt64(realtime)]);
  }

  #counters(): void {
    if (this.#bits(5) !== 0) return;
    const [cu, bank] = [this.#bits(6, 9), this.#bits(10, 11)];
    const time = this.#clock - TICK * cu;
    const events = [12, 25, 38, 51].map((first) => this.#bits(first, first + 12));
    this.#recorder.addRow("perf", [time, ...events, cu, bank]);

    const last = this.#lastCounterSample.get(4 * cu + bank);
    const step = last ? time - last.time : Infinity;
    const shortest = Math.min(step, last?.step ?? Infinity);
    const longest = Math.max(...[step, last?.step ?? 0].filter(Number.isFinite));
    if (longest > 1.5 * shortest) this.#recorder.anomalies.note("counter_gaps");
    this.#lastCounterSample.set(4 * cu + bank, { time, step: shortest });
  }

  #place(): Place {
    return { cu: this.#bits(6, 9), slot: this.#bits(10, 13), simd: this.#bits(14, 15) };
  }

  #traced(): Gfx9Wave | undefined {
    const { cu, simd, slot } = this.#place();
    return cu === this.#targetCu && this.#bits(5) === 0 ? this.#slots[simd * SLOTS_PER_SIMD + slot] : undefined;
  }

  #queue(): number {
    return queueOf(this.#bits(7, 8) + 1, this.#bits(5, 6));
  }

  #bits(first: number, last = first): number {
    return bitField(this.#window.view, 8 * this.#at + first, last - first + 1);
  }
}
