// What the made-up traces of all generations share: a kernel, two places where it is loaded, and seeded dice.
// The writers know the format from AMD's sources, and import nothing from the decoder.
import { codeOf, ENTRY } from "../captures.ts";

/** Each launch queue runs its own code object. Addresses and the second id need more than 32 bits. */
export const QUEUES = [
  { me: 1, pipe: 2, id: 3, base: 0x7f12_3450_0000 },
  { me: 0, pipe: 1, id: 2 ** 32 + 5, base: 0x7e00_0010_0000 },
];

const marker = (type, value) => [4 | (type << 8), value];
const halves = (low, high, value) => [...marker(low, value % 2 ** 32), ...marker(high, Math.floor(value / 2 ** 32))];
const load = (id, base, flags = 0) => [
  ...halves(2, 3, base),
  ...halves(1, 4, 2 ** 16),
  ...halves(5, 6, id < 2 ** 30 ? 0 : id),
  ...marker(0, (id < 2 ** 30 ? 4 * id : 0) + flags),
];

/** The writes to the marker register: 100 MHz, both code objects, and a third that comes and goes over the first. */
export const MARKER_WORDS = [
  0x434f5200,
  6 + 100_000 * 2 ** 12,
  ...QUEUES.flatMap(({ id, base }) => load(id, base)),
  ...load(9, QUEUES[0].base),
  ...load(9, QUEUES[0].base, 1),
];

/** The values of compute registers 0x0c and 0x0d that make a queue start its kernel. */
export const entryRegisters = ({ base }) => [((base + ENTRY) / 256) % 2 ** 32, Math.floor((base + ENTRY) / 2 ** 40)];

/** `body` is `[isa, kind]`s. It runs in a loop, which also branches over an instruction. */
export function kernelOf(body) {
  const loop = [...body, ["s_cbranch_execz 1", "skip"], ["v_nop", "valu"]];
  const back = [`s_cbranch_scc1 ${2 ** 16 - loop.length - 1}`, "loop"];
  return [["v_mov_b32_e32 v0, 0", "valu"], ...loop, back, ["s_endpgm", "end"]];
}

export function codeIndexOf(kernel) {
  const listing = kernel.map(([isa]) => isa);
  const copies = QUEUES.map(({ id }) => codeOf(listing, { id, name: `kernel${id}` }));
  return {
    code: copies.flatMap(({ code }) => code).map((row, line) => row.with(2, line)),
    kernels: copies.flatMap(({ kernels }) => kernels),
  };
}

/** The instructions that a wave runs, as `{ kind, address }`. A branch's kind is `taken` or `notTaken`. */
export function pathThrough(kernel, trips, roll) {
  const path = [];
  for (let [at, left] = [0, trips]; at < kernel.length; at++) {
    const [, kind] = kernel[at];
    const isTaken = kind === "skip" ? roll(2) === 1 : kind === "loop" && --left > 0;
    const isBranch = kind === "skip" || kind === "loop";
    if (kind !== "silent")
      path.push({ kind: isTaken ? "taken" : isBranch ? "notTaken" : kind, address: ENTRY + 4 * at });
    if (isTaken) at = kind === "skip" ? at + 1 : 0;
  }
  return path;
}

export const CATEGORY = {
  smem: 1,
  salu: 2,
  vmem: 3,
  flat: 4,
  lds: 5,
  valu: 6,
  taken: 7,
  notTaken: 8,
  wait: 9,
  barrier: 9,
  message: 11,
  end: 11,
  bvh: 12,
};

/** Gives `roll(n)`, a whole number below n, from the Park-Miller generator. */
export function dice(seed) {
  let state = seed;
  return (sides) => {
    state = (state * 48_271) % (2 ** 31 - 1);
    return Math.floor((state / (2 ** 31 - 1)) * sides);
  };
}

/** Gives `next(key)`, which goes round the list of that key, so that every item comes up. */
export function inTurns(lists) {
  const turns = {};
  return (key) => {
    turns[key] = (turns[key] ?? -1) + 1;
    return lists[key][turns[key] % lists[key].length];
  };
}
