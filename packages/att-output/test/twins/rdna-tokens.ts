// What wasm/rdna-tokens.wat.ts does, in plain TypeScript. Like the kernel, it is given the tables of tokens and ops.
import {
  Effect,
  IMPLIED_OPS,
  LAST_FREQUENT_TOKEN,
  Token,
  writeOpTable,
  writeTokenTable,
} from "../../src/formats/raw/rdna-tokens.ts";
import { Category, State } from "../../src/model/wave.ts";

const MAX_HELD = 64;

export class RdnaTokens {
  clock = 0;
  /** By slot, for the open ones. */
  waves = new Map();
  otherSimd = [];
  realtime = [];
  #held = [];
  #tokens = new DataView(new ArrayBuffer(2 ** 11));
  #ops = new DataView(new ArrayBuffer(2 ** 11));
  #header;
  #is12;

  constructor(header) {
    this.#header = header;
    this.#is12 = header.gfxip === 12;
    writeTokenTable(this.#tokens, header.gfxip);
    writeOpTable(this.#ops, header);
  }

  open(slot) {
    this.waves.set(slot, { state: State.idle, last: this.clock, lastEnd: Infinity, instructions: [], timeline: [] });
  }

  /** Takes tokens from a 4-bit unit of `bytes`, and returns the unit of the first that is rare or cut off. */
  run(bytes, from) {
    const stream = BigInt(`0x0${Buffer.from(bytes).reverse().toString("hex")}`);
    let unit = from;
    while (unit < 2 * bytes.length) {
      const word = BigInt.asUintN(64, stream >> BigInt(4 * unit));
      const bits = (first, last = first) => Number(BigInt.asUintN(last - first + 1, word >> BigInt(first)));
      const [token, units, deltaShift] = [0, 1, 2].map((at) => this.#tokens.getUint8(8 * bits(0, 7) + at));
      if (unit + units > 2 * bytes.length) break;
      if (token === Token.timestamp && bits(this.#is12 ? 7 : 9)) {
        const value = bits(12, this.#is12 ? 63 : 47);
        if (value !== 0 && !bits(8)) this.realtime.push([this.clock, value]);
      } else {
        const op = this.#opOf(token, bits);
        if (token > LAST_FREQUENT_TOKEN || op.effect >= Effect.jump) break;
        const delta = (bits(0, 27) >> deltaShift) & this.#tokens.getUint32(8 * bits(0, 7) + 4, true);
        this.#take(token, token === Token.shortTime ? delta + 4 : delta, () =>
          this.#execute(op, this.#slotsOf(token, bits)),
        );
      }
      unit += units;
    }
    return unit;
  }

  releaseHeld() {
    for (const execute of this.#held.splice(0)) execute();
  }

  /** Gives the time since the last change to the state that the wave was in. */
  enter(wave, state, time) {
    if (time > wave.last) {
      if (wave.timeline.at(-1)?.[0] !== wave.state) wave.timeline.push([wave.state, 0]);
      wave.timeline.at(-1)[1] += time - wave.last;
      wave.last = time;
    }
    wave.state = state;
  }

  /** On gfx11 a ready token acts before the other tokens of its cycle, so those wait until the clock moves. */
  #take(token, delta, execute) {
    if (delta > 0 || this.#held.length === MAX_HELD) this.releaseHeld();
    this.clock += delta;
    if (token === Token.ignored || token === Token.shortTime) return;
    if (this.#is12 || token === Token.ready) execute();
    else this.#held.push(execute);
  }

  #opOf(token, bits) {
    const at = 4 * (token === Token.instruction ? bits(this.#is12 ? 12 : 13, 19) : IMPLIED_OPS + token);
    return {
      effect: this.#ops.getUint8(at),
      category: this.#ops.getUint8(at + 1),
      cycles: this.#ops.getUint16(at + 2, true),
    };
  }

  #slotsOf(token, bits) {
    if (token === Token.immediates || token === Token.ready)
      return [...Array(16).keys()].filter((slot) => bits(8 + slot));
    return [token === Token.instruction && !this.#is12 ? bits(8, 12) : bits(7, 11)];
  }

  #execute({ effect, category, cycles }, slots) {
    const now = this.clock;
    if (effect === Effect.otherSimd) this.otherSimd.push([now, cycles, this.#header.targetCu, category]);
    for (const wave of slots.flatMap((slot) => this.waves.get(slot) ?? [])) {
      const record = (start, kind, length) => {
        wave.instructions.push([start, kind, now - start, now - start + length]);
        wave.lastEnd = now + length;
      };
      if (effect === Effect.ready) this.enter(wave, State.stall, this.#is12 ? now : now - 1);
      if (effect === Effect.issue) {
        record(wave.state === State.stall ? Math.min(now, wave.last) : now, category, cycles);
        this.enter(wave, State.exec, now);
      }
      if (effect === Effect.immediate) {
        const start = Math.min(now, wave.lastEnd);
        record(start, Category.immediate, 1);
        this.enter(wave, State.wait, start);
        this.enter(wave, State.exec, now + 1);
      }
    }
  }
}
