import { Category } from "../../model/wave.ts";
import { type EngineRecorder, type Place, queueOf } from "./engine-recorder.ts";
import { type RdnaHeader, rdnaCu } from "./header.ts";
import { MARKER_REGISTER } from "./markers.ts";
import { buildOpTable, buildTokenTable, Effect, type OpTable, Token, type TokenTable } from "./rdna-tokens.ts";
import { RdnaWave } from "./rdna-wave.ts";
import { bitField, type TraceWindow } from "./trace-window.ts";

const SLOTS = 32;
const SHORT_TIME_OFFSET = 4;
// The count field of a wave start is in this range when the start is really a context save or restore.
const [FIRST_CONTEXT_COUNT, LAST_CONTEXT_COUNT] = [66, 89];

/** Reads the tokens of a gfx11 or gfx12 trace. Bit ranges are inclusive and count from a token's low bit. */
export class RdnaDecoder {
  readonly #header: RdnaHeader;
  readonly #isGfx12: boolean;
  readonly #window: TraceWindow;
  readonly #recorder: EngineRecorder;
  readonly #tokens: TokenTable;
  readonly #ops: OpTable;
  readonly #slots = Array.from({ length: SLOTS }, () => new RdnaWave());
  /** On gfx11, the instruction tokens of the current cycle: a ready token that follows them must act first. */
  readonly #held: number[] = [];
  #sample: [shaderClock: number, realtime: number] | undefined;
  /** The 4-bit unit of the window at which the current token starts. */
  #unit = 0;
  #isInExtension = false;
  clock = 0;

  constructor(header: RdnaHeader, window: TraceWindow, recorder: EngineRecorder) {
    this.#header = header;
    this.#isGfx12 = header.gfxip === 12;
    this.#window = window;
    this.#recorder = recorder;
    this.#tokens = buildTokenTable(header.gfxip);
    this.#ops = buildOpTable(header);
  }

  /** Decodes the tokens that start in the window, and returns how many bytes that consumed. */
  decodeWindow(): number {
    const { view, limit, filled } = this.#window;
    const { token: tokenOf, units, deltaShift, deltaMask } = this.#tokens;
    let unit = this.#unit;
    while (unit < 2 * limit) {
      // The 28 bits that both halves of a byte can give hold all fields of the frequent tokens.
      const word = (view.getInt32(unit >> 1, true) >> (4 * (unit & 1))) & 0xfffffff;
      if (this.#isInExtension && word & 1) {
        unit += 2;
        continue;
      }
      const low = word & 0xff;
      const end = unit + (units[low] ?? 1);
      if (end > 2 * filled) return filled;
      const token = tokenOf[low] ?? Token.ignored;
      const delta = (word >> (deltaShift[low] ?? 0)) & (deltaMask[low] ?? 0);
      this.#isInExtension = token === Token.longWaveStart && this.#isGfx12;
      this.#advance(token === Token.shortTime ? delta + SHORT_TIME_OFFSET : delta);
      if (token >= Token.instruction && token <= Token.immediates) {
        if (this.#isGfx12) this.#execute(word);
        else this.#held.push(word);
      } else if (token === Token.ready) this.#ready(word >> 8);
      else if (token !== Token.ignored && token !== Token.shortTime) {
        this.#unit = unit;
        this.#takeRareToken(token);
      }
      unit = end;
    }
    this.#unit = unit & 1;
    return unit >> 1;
  }

  finish(): void {
    this.#releaseHeld();
    if (this.#sample) this.#recorder.addRow("realtime", this.#sample);
  }

  #advance(cycles: number): void {
    if (cycles === 0) return;
    if (this.#held.length > 0) this.#releaseHeld();
    this.clock += cycles;
  }

  #releaseHeld(): void {
    for (const word of this.#held) this.#execute(word);
    this.#held.length = 0;
  }

  #execute(word: number): void {
    const token = this.#tokens.token[word & 0xff];
    if (token === Token.valu) this.#openSlot(word >> 7)?.issue(this.clock, Category.valu, 1);
    else if (token === Token.immediate) this.#openSlot(word >> 7)?.immediate(this.clock);
    else if (token === Token.immediates) {
      for (let mask = (word >> 8) & 0xffff; mask !== 0; mask &= mask - 1) {
        this.#openSlot(lowestBit(mask))?.immediate(this.clock);
      }
    } else if (this.#isGfx12) this.#executeOp((word >> 12) & 0xff, word >> 7);
    else this.#executeOp((word >> 13) & 0x7f, word >> 8);
  }

  #executeOp(op: number, slot: number): void {
    const effect = this.#ops.effect[op];
    const category = this.#ops.category[op] ?? 0;
    const cycles = this.#ops.cycles[op] ?? 0;
    if (effect === Effect.otherSimd) {
      this.#recorder.addRow("other_simd", [this.clock, cycles, this.#header.targetCu, category]);
      return;
    }
    const traced = this.#openSlot(slot);
    if (effect === Effect.jump) traced?.jumps.push(traced.wave.length);
    if (effect === Effect.issue || effect === Effect.jump) traced?.issue(this.clock, category, cycles);
    else if (effect === Effect.barrier) traced?.immediate(this.clock);
    else if (effect === Effect.trap) {
      this.#recorder.anomalies.note("trap");
      traced?.loseTrack();
    }
  }

  #ready(slots: number): void {
    const time = this.#isGfx12 ? this.clock : this.clock - 1;
    for (let mask = slots & 0xffff; mask !== 0; mask &= mask - 1) this.#openSlot(lowestBit(mask))?.ready(time);
  }

  #openSlot(slot: number): RdnaWave | undefined {
    const traced = this.#slots[slot & (SLOTS - 1)];
    return traced?.isOpen ? traced : undefined;
  }

  #takeRareToken(token: number): void {
    if (token === Token.timestamp) this.#timestamp();
    else if (token === Token.register) this.#register();
    else if (token === Token.shaderData || token === Token.shortShaderData) this.#shaderData(token);
    else {
      this.#releaseHeld();
      if (token === Token.waveEnd) this.#waveEnd();
      else this.#waveStart(token);
    }
  }

  #waveStart(token: number): void {
    const [cu, simd] = [rdnaCu(this.#bits(10, this.#isGfx12 ? 13 : 12), this.#bits(7)), this.#bits(8, 9)];
    const launch = this.#isGfx12
      ? { cu, simd, slot: this.#bits(15, 19), pipe: this.#bits(20, 21), me: this.#bits(22) }
      : { cu, simd, slot: this.#bits(13, 17), pipe: this.#bits(21, 22), me: this.#bits(23) };
    const workgroupId = this.#isGfx12 && token === Token.longWaveStart ? this.#bits(33, 37) : undefined;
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

  #timestamp(): void {
    const value = this.#bits(12, this.#isGfx12 ? 63 : 47);
    const isRealtime = this.#bits(this.#isGfx12 ? 7 : 9) === 1;
    const lostPackets = this.#bits(8) === 1;
    if (isRealtime) {
      if (!lostPackets && value !== 0) this.#addSample(value);
      return;
    }
    // Only damage gives a clock that a double cannot count exactly.
    if (lostPackets || !Number.isSafeInteger(2 * (this.clock + value))) this.#recorder.interruptAll("data_lost");
    if (Number.isSafeInteger(2 * (this.clock + value))) this.#advance(value);
  }

  /** Both clocks must rise from sample to sample; one that fails to is averaged into the one before. */
  #addSample(realtime: number): void {
    const previous = this.#sample;
    if (previous && (this.clock <= previous[0] || realtime <= previous[1])) {
      this.#sample = [Math.floor((this.clock + previous[0]) / 2), Math.floor((realtime + previous[1]) / 2)];
      return;
    }
    if (previous) this.#recorder.addRow("realtime", previous);
    this.#sample = [this.clock, realtime];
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
    return bitField(this.#window.bytes, 4 * this.#unit + first, last - first + 1);
  }
}

function lowestBit(mask: number): number {
  return 31 - Math.clz32(mask & -mask);
}
