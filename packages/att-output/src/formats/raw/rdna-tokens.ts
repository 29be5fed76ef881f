// A gfx11 or gfx12 trace is a stream of 4-bit units, the low half of each byte first. The longest matching pattern
// of low bits names a token. Most tokens carry a small delta that advances the clock before they take effect.
// Source: https://github.com/ROCm/rocm-systems/blob/2044e1948549f9634de51657a36a891ac04375c3/projects/rocprof-trace-decoder/source/gfx12/gfx12token.cpp
import { Category } from "../../model/wave.ts";
import type { RdnaHeader } from "./header.ts";

export const Token = {
  ignored: 0,
  instruction: 1,
  valu: 2,
  immediate: 3,
  immediates: 4,
  ready: 5,
  shortTime: 6,
  waveStart: 7,
  longWaveStart: 8,
  waveEnd: 9,
  timestamp: 10,
  register: 11,
  shaderData: 12,
  shortShaderData: 13,
} as const;

export const LAST_FREQUENT_TOKEN = Token.shortTime;

type TokenSpec = readonly [pattern: string, token: number, bits: number, firstDeltaBit?: number, lastDeltaBit?: number];

const COMMON_TOKENS: readonly TokenSpec[] = [
  ["011", Token.valu, 12, 3, 5],
  ["1101", Token.immediate, 12, 4, 6],
  ["00100", Token.immediates, 24, 5, 7],
  ["10100", Token.ready, 24, 5, 7],
  ["01100", Token.waveStart, 32, 5, 6],
  ["10101", Token.waveEnd, 20, 5, 7],
  ["1000", Token.shortTime, 8, 4, 7],
  ["1001", Token.register, 64, 4, 6],
  ["1110", Token.ignored, 8, 4, 5], // execution notices
  ["1111", Token.ignored, 8, 4, 5],
  ["1010001", Token.ignored, 24, 7, 15], // miscellaneous
  ["01100001", Token.ignored, 24, 8, 10], // events
  ["11100001", Token.ignored, 32, 8, 10],
  ["1110001", Token.ignored, 64, 7, 9], // register initialisation
  ["0110001", Token.ignored, 48, 7, 8], // utilisation
  ["0010001", Token.ignored, 64], // header
];

const OWN_TOKENS: Readonly<Record<RdnaHeader["gfxip"], readonly TokenSpec[]>> = {
  11: [
    ["010", Token.instruction, 20, 4, 6],
    ["11100", Token.longWaveStart, 48, 5, 6],
    ["0000001", Token.timestamp, 48],
    ["00110", Token.shaderData, 52, 5, 7],
    ["10110", Token.shortShaderData, 28, 5, 7],
    ["0100001", Token.ignored, 64, 8, 10], // new pc
    ["00101", Token.ignored, 20, 5, 7], // wave allocation
  ],
  12: [
    ["010", Token.instruction, 20, 3, 5],
    ["11100", Token.longWaveStart, 40, 5, 6],
    ["0000001", Token.timestamp, 64],
    ["0000110", Token.shaderData, 56, 7, 9],
    ["1000110", Token.shortShaderData, 32, 7, 9],
    ["0100001", Token.ignored, 72, 8, 10], // new pc
    ["00101", Token.ignored, 24, 5, 7], // wave allocation
    ["1100110", Token.ignored, 24, 7, 9], // lane counts
    ["010110", Token.ignored, 48, 6, 8],
  ],
};

/** Fills the kernel's table of tokens. Padding and unknown patterns are one ignored unit. */
export function writeTokenTable(table: DataView, gfxip: RdnaHeader["gfxip"]): void {
  const anyOther: TokenSpec = ["", Token.ignored, 4];
  const shortestFirst = [anyOther, ...COMMON_TOKENS, ...OWN_TOKENS[gfxip]].sort(([a], [b]) => a.length - b.length);
  for (const [pattern, token, bits, first = 0, last = -1] of shortestFirst) {
    for (let low = Number(`0b0${pattern}`); low < 256; low += 2 ** pattern.length) {
      table.setUint32(8 * low, token | ((bits / 4) << 8) | (first << 16), true);
      table.setUint32(8 * low + 4, 2 ** (last - first + 1) - 1, true);
    }
  }
}

/** What an op does to its wave. The kernel leaves those from `jump` on to the decoder. */
export const Effect = { none: 0, issue: 1, immediate: 2, ready: 3, otherSimd: 4, jump: 5, trap: 6 } as const;

/** A token that has no op code acts as the op with this number plus its own. */
export const IMPLIED_OPS = 256;

/** Fills the kernel's table of ops. Those that are not listed are ignored. */
export function writeOpTable(table: DataView, { gfxip, doubleCycles, derate }: RdnaHeader): void {
  /** A key such as "28-32" is a range of ops, each of which takes a cycle more than the one before. */
  const define = (category: number, cyclesByOps: Record<string, number>, effect: number = Effect.issue): void => {
    for (const [ops, cycles] of Object.entries(cyclesByOps)) {
      const [first = 0, last = first] = ops.split("-").map(Number);
      for (let op = first; op <= last; op++) {
        table.setUint32(4 * op, effect | (category << 8) | ((cycles + op - first) << 16), true);
      }
    }
  };
  define(Category.valu, { [IMPLIED_OPS + Token.valu]: 1 });
  define(
    Category.immediate,
    { [IMPLIED_OPS + Token.immediate]: 0, [IMPLIED_OPS + Token.immediates]: 0 },
    Effect.immediate,
  );
  define(Category.none, { [IMPLIED_OPS + Token.ready]: 0 }, Effect.ready);
  define(Category.salu, { 0: 1, 7: 1, 114: 1 });
  define(Category.salu, { 5: 1 }, Effect.jump);
  define(Category.smem, { 1: 1, 2: 1 });
  define(Category.taken, { 3: 1 });
  define(Category.notTaken, { 4: 1 });
  define(Category.message, { 9: 1 });
  define(Category.valu, { 10: 1, 12: 1, 18: 1, 115: 1, 13: 2, 116: 2, 11: 4, 14: 4, 15: 16 });
  define(Category.immediate, { 19: 0 }, Effect.immediate); // barrier
  define(Category.none, { 6: 0, 117: 0 }, Effect.trap);
  define(Category.flat, { "28-32": 2 });
  define(Category.vmem, { "33-34": 1, "35-40": 1, "47-48": 1, "49-54": 1, "55-66": 1, "68-71": 1, "72-78": 2 });
  define(Category.lds, { 41: 1, 110: 1, 111: 1, "42-46": 1 });
  define(Category.bvh, { 103: 8, 104: 9, 105: 11, 106: 12 });
  define(Category.lds, { "80-84": 1, 119: 6 }, Effect.otherSimd);
  define(Category.flat, { "85-89": 2 }, Effect.otherSimd);
  if (gfxip === 11) {
    define(Category.salu, { 112: 1, 113: 1 });
    define(Category.valu, { 16: 1, 17: 1 });
    define(Category.lds, { 118: 6 });
    define(Category.vmem, { "90-102": 1 }, Effect.otherSimd);
  } else {
    define(Category.salu, { 135: 1, 136: 1, 137: 1, 152: 3, 155: 2, 156: 5 });
    define(Category.smem, { 150: 1, 151: 1 });
    define(Category.message, { 122: 1, 138: 1 });
    define(Category.valu, { 140: 8, 141: 16, 142: 32, 143: 64, 146: doubleCycles, 147: doubleCycles * derate, 153: 1 });
    define(Category.vmem, { "222-255": 1 });
    define(Category.bvh, { 118: 6, 121: 10 });
    define(Category.lds, { 120: 10 }, Effect.otherSimd);
    define(Category.vmem, { "188-221": 1 }, Effect.otherSimd);
  }
}
