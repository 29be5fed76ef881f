import type { Table } from "../../model/table.ts";
import { Wave } from "../../model/wave.ts";
import { type EngineRecorder, type Place, queueOf } from "./engine-recorder.ts";
import { type RdnaHeader, rdnaCu } from "./header.ts";
import { MARKER_REGISTER } from "./markers.ts";
import { RdnaKernel } from "./rdna-kernel.ts";
import { At, SLOTS } from "./rdna-memory.ts";
import { Effect, Token } from "./rdna-tokens.ts";
import { RdnaWave } from "./rdna-wave.ts";
import { bitField, type TraceWindow } from "./trace-window.ts";

// The count field of a wave start is in this range when the start is really a context save or restore.
const [FIRST_CONTEXT_COUNT, LAST_CONTEXT_COUNT] = [66, 89];

/**
 * Reads a gfx11 or gfx12 trace. Its kernel takes the frequent tokens, and stops at each rare one.
 * Bit ranges are inclusive and count from a token's low bit.
 */
export class RdnaDecoder {
  readonly #header: RdnaHeader;
  readonly #isGfx12: boolean;
  readonly #window: TraceWindow;
  readonly #recorder: EngineRecorder;
  readonly #kernel: RdnaKernel;
  readonly #slots: RdnaWave[];
  /** The latest realtime sample, which the next one may still change. */
  #sample: Float64Array | undefined;
  /** The 4-bit unit of the window at which the current token starts. */
  #unit = 0;
  /** A long wave start on gfx12 goes on, byte by byte, while the next bit is set. */
  #isInExtension = false;

  constructor(header: RdnaHeader, window: TraceWindow, recorder: EngineRecorder, waves: Wave[]) {
    this.#header = header;
    this.#isGfx12 = header.gfxip === 12;
    this.#window = window;
    this.#recorder = recorder;
    this.#kernel = new RdnaKernel(header);
    while (waves.length < SLOTS) waves.push(new Wave());
    this.#slots = waves.map((wave, slot) => new RdnaWave(this.#kernel, slot, wave));
  }

  get clock(): number {
    return this.#kernel.wasm.clock.value;
  }

  /** Decodes the tokens that start in the window, and returns how many bytes that consumed. */
  decodeWindow(): number {
    const { bytes, limit, filled } = this.#window;
    const { wasm, view } = this.#kernel;
    this.#kernel.loadWindow(bytes);
    while (this.#unit < 2 * limit) {
      this.#isInExtension &&= this.#bits(0) === 1;
      this.#unit = this.#isInExtension ? this.#unit + 2 : wasm.run(this.#unit, 2 * limit, 2 * filled);
      if (wasm.isFull.value) this.#collect();
      else if (!this.#isInExtension && this.#unit < 2 * limit) {
        const spec = At.tokens + 8 * this.#bits(0, 7);
        const end = this.#unit + view.getUint8(spec + 1);
        if (end > 2 * filled) return filled;
        this.#kernel.advance((this.#bits(0, 15) >> view.getUint8(spec + 2)) & view.getUint32(spec + 4, true));
        this.#takeRareToken(view.getUint8(spec));
        this.#unit = end;
      }
    }
    const consumed = this.#unit >> 1;
    this.#unit &= 1;
    return consumed;
  }

  finish(): void {
    this.#kernel.wasm.releaseHeld();
    this.#collect();
    if (this.#sample) this.#recorder.addRow("realtime", [...this.#sample]);
    this.#recorder.finish(this.clock);
    this.#kernel.release();
  }

  #collect(): void {
    for (const traced of this.#slots) if (traced.isOpen) traced.collect();
    this.#recorder.addTable("other_simd", this.#kernel.collectOtherSimd());
    this.#addSamples(this.#kernel.collectRealtime());
    this.#kernel.wasm.isFull.value = 0;
  }

  #takeRareToken(token: number): void {
    if (token === Token.timestamp) this.#timestamp();
    else if (token === Token.register) this.#register();
    else if (token === Token.shaderData || token === Token.shortShaderData) this.#shaderData(token);
    else {
      this.#kernel.wasm.releaseHeld();
      if (token === Token.instruction) this.#jumpOrTrap();
      else if (token === Token.waveEnd) this.#waveEnd();
      else this.#waveStart(token);
    }
  }

  #jumpOrTrap(): void {
    const [slot, op] = this.#isGfx12
      ? [this.#bits(7, 11), this.#bits(12, 19)]
      : [this.#bits(8, 12), this.#bits(13, 19)];
    const traced = this.#slots[slot]?.isOpen ? this.#slots[slot] : undefined;
    if (this.#kernel.view.getUint8(At.ops + 4 * op) === Effect.trap) {
      this.#recorder.anomalies.note("trap");
      traced?.loseTrack();
      return;
    }
    traced?.collect();
    traced?.jumps.push(traced.wave.length);
    this.#kernel.wasm.execute(this.#bits(0, 19));
  }

  #waveStart(token: number): void {
    const [cu, simd] = [rdnaCu(this.#bits(10, this.#isGfx12 ? 13 : 12), this.#bits(7)), this.#bits(8, 9)];
    const launch = this.#isGfx12
      ? { cu, simd, slot: this.#bits(15, 19), pipe: this.#bits(20, 21), me: this.#bits(22) }
      : { cu, simd, slot: this.#bits(13, 17), pipe: this.#bits(21, 22), me: this.#bits(23) };
    this.#isInExtension = this.#isGfx12 && token === Token.longWaveStart;
    const workgroupId = this.#isInExtension ? this.#bits(33, 37) : undefined;
    const count = this.#bits(25, 31);
    const traced = this.#tracedAt(launch);
    if (count >= FIRST_CONTEXT_COUNT && count <= LAST_CONTEXT_COUNT) this.#recorder.switchContext(traced);
    else this.#recorder.startWave(this.clock, { ...launch, workgroupId }, traced);
  }

  #waveEnd(): void {
    const cu = rdnaCu(this.#bits(11, this.#isGfx12 ? 14 : 13), this.#bits(8));
    const place = { cu, simd: this.#bits(9, 10), slot: this.#bits(15, 19) };
    this.#recorder.endWave(this.clock, place, this.#tracedAt(place));
  }

  #tracedAt({ cu, simd, slot }: Place): RdnaWave | undefined {
    return cu === this.#header.targetCu && simd === this.#header.targetSimd ? this.#slots[slot] : undefined;
  }

  /** One that is no realtime sample moves the clock on. */
  #timestamp(): void {
    const value = this.#bits(12, this.#isGfx12 ? 63 : 47);
    const lostPackets = this.#bits(8) === 1;
    // Only damage gives a clock that a double cannot count exactly.
    const isSane = Number.isSafeInteger(2 * (this.clock + value));
    if (lostPackets || !isSane) this.#recorder.interruptAll("data_lost");
    if (isSane) this.#kernel.advance(value);
  }

  #addSamples(samples: Table): void {
    if (samples.length > 0) this.#sample ??= samples.cells.slice(0, 2);
    const kept = this.#sample ? keepRising(samples.cells, samples.length, this.#sample) : 0;
    this.#recorder.addTable("realtime", samples.reset(kept));
  }

  #register(): void {
    const queue = queueOf(this.#bits(9, 10), this.#bits(7, 8));
    const [address, value] = [this.#bits(16, 31), this.#bits(32, 63)];
    if (this.#bits(15)) this.#recorder.writeComputeRegister(queue, address, value);
    else if (address === MARKER_REGISTER) this.#recorder.markers.write(queue, value);
  }

  #shaderData(token: number): void {
    if (!this.#isGfx12 && this.#bits(14)) return;
    const isShort = token === Token.shortShaderData;
    const first = this.#isGfx12 ? 22 : 20;
    const last = first + (isShort ? 7 : 31);
    const [cu, simd, slot, isTrapHandler] = this.#isGfx12
      ? [
          rdnaCu(this.#bits(13, 16), this.#bits(10)),
          this.#bits(11, 12),
          this.#bits(17, 21),
          this.#bits(last + 1, last + 2),
        ]
      : [rdnaCu(this.#bits(11, 13), this.#bits(8)), this.#bits(9, 10), this.#bits(15, 19), 0];
    const flags = (isShort ? 1 : 0) | (isTrapHandler ? 2 : 0);
    this.#recorder.addRow("shaderdata", [this.clock, this.#bits(first, last), cu, simd, slot, flags]);
  }

  #bits(first: number, last = first): number {
    return bitField(this.#window.view, 4 * this.#unit + first, last - first + 1);
  }
}

/**
 * Both clocks must rise from sample to sample; one that fails to is averaged into the one before. Returns how many
 * samples are final, and leaves the one after them in `latest`.
 */
function keepRising(cells: Float64Array, length: number, latest: Float64Array): number {
  let kept = 0;
  for (let row = 0; row < length; row++) {
    const clock = latest[0] ?? 0;
    const realtime = latest[1] ?? 0;
    const nextClock = cells[2 * row] ?? 0;
    const nextRealtime = cells[2 * row + 1] ?? 0;
    const rises = nextClock > clock && nextRealtime > realtime;
    if (rises) {
      cells[2 * kept] = clock;
      cells[2 * kept++ + 1] = realtime;
    }
    latest[0] = rises ? nextClock : Math.floor((clock + nextClock) / 2);
    latest[1] = rises ? nextRealtime : Math.floor((realtime + nextRealtime) / 2);
  }
  return kept;
}
