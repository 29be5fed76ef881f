// Writes a gfx11 or gfx12 trace with every kind of token and every op, and notes what it wrote.
import { ENTRY } from "../captures.ts";
import { pack } from "../raw-tokens.ts";
import {
  CATEGORY,
  codeIndexOf,
  dice,
  entryRegisters,
  inTurns,
  kernelOf,
  MARKER_WORDS,
  pathThrough,
  QUEUES,
} from "./scenario.ts";

const TARGET = { array: 1, wgp: 5, simd: 2 };
// The header says so.
const [DOUBLE_CYCLES, DERATE] = [4, 8];

/** Ops as `[op, cycles]`. In a run, each takes a cycle more than the one before. */
const run = (first, last, cycles = 1) => Array.from({ length: last - first + 1 }, (_, at) => [first + at, cycles + at]);
const each = (cycles, ...ops) => ops.map((op) => [op, cycles]);

function opsOf(is12) {
  const own = (gfx11, gfx12) => (is12 ? gfx12 : gfx11);
  const valu12 = [
    [140, 8],
    [141, 16],
    [142, 32],
    [143, 64],
    [146, DOUBLE_CYCLES],
    [147, DOUBLE_CYCLES * DERATE],
    [153, 1],
  ];
  const vmem = [run(33, 34), run(35, 40), run(47, 48), run(49, 54), run(55, 66), run(68, 71), run(72, 78, 2)].flat();
  const of = (category, ops) => ops.map((op) => [...op, category]);
  return {
    salu: [...each(1, 0, 7, 114), ...own(each(1, 112, 113), [...each(1, 135, 136, 137), [152, 3], [155, 2], [156, 5]])],
    smem: [...each(1, 1, 2), ...own([], each(1, 150, 151))],
    taken: each(1, 3),
    notTaken: each(1, 4),
    message: [...each(1, 9), ...own([], each(1, 122, 138))],
    valu: [
      ...each(1, 10, 12, 18, 115),
      ...each(2, 13, 116),
      ...each(4, 11, 14),
      [15, 16],
      ...own(each(1, 16, 17), valu12),
    ],
    flat: run(28, 32, 2),
    vmem: [...vmem, ...own([], run(222, 255))],
    lds: [...each(1, 41, 110, 111), ...run(42, 46), ...own([[118, 6]], [])],
    bvh: [
      [103, 8],
      [104, 9],
      [105, 11],
      [106, 12],
      ...own(
        [],
        [
          [118, 6],
          [121, 10],
        ],
      ),
    ],
    otherSimd: [
      ...of(CATEGORY.lds, [...run(80, 84), [119, 6], ...own([], [[120, 10]])]),
      ...of(CATEGORY.flat, run(85, 89, 2)),
      ...of(CATEGORY.vmem, own(run(90, 102), run(188, 221))),
    ],
    // Tokens of which only the delta counts: the pattern, the length, and the delta's first and last bit.
    filler: [
      [0b1110, 8, 4, 5],
      [0b1111, 8, 4, 5],
      [0b00101, own(20, 24), 5, 7],
      [0b1010001, 24, 7, 15],
      [0b01100001, 24, 8, 10],
      [0b11100001, 32, 8, 10],
      [0b1110001, 64, 7, 9],
      [0b0110001, 48, 7, 8],
      [0b0100001, own(64, 72), 8, 10],
      ...own(
        [],
        [
          [0b1100110, 24, 7, 9],
          [0b010110, 48, 6, 8],
        ],
      ),
    ],
  };
}

const KERNEL = kernelOf([
  ["s_load_b32 s0, s[0:1], 0x0", "smem"],
  ["s_delay_alu instid0(VALU_DEP_1)", "silent"],
  ["global_load_b32 v1, v0, s[0:1]", "vmem"],
  ["flat_store_b32 v[0:1], v2", "flat"],
  ["ds_store_b32 v0, v1", "lds"],
  ["image_bvh_intersect_ray v[0:3], v[4:14], s[0:3]", "bvh"],
  ["s_waitcnt vmcnt(0)", "wait"],
  ["s_add_i32 s0, s0, 1", "salu"],
  ["s_sendmsg sendmsg(MSG_INTERRUPT)", "message"],
  ["v_add_f32_e32 v1, v1, v2", "valu"],
  ["s_barrier_wait -1", "barrier"],
  ["v_mul_f32_e32 v1, v1, v2", "valu"],
]);

/** An instruction of `wrote.wave` is `[category, code object, address, end]`. The end is null where no token gives it. */
export function rdnaTrace(gfxip) {
  const [is12, roll] = [gfxip === 12, dice(gfxip)];
  const next = inTurns(opsOf(is12));
  const header = {
    0: 0b0010001,
    7: is12 ? 4 : 3,
    13: TARGET.simd,
    15: TARGET.wgp,
    19: TARGET.array,
    28: 3,
    33: 3,
    59: Number(is12),
  };
  const tokens = [[64, header]];
  const wrote = { gfxip, rt_frequency: 100e6, occupancy: [], wave: [], other_simd: [], shaderdata: [], realtime: [] };
  let clock = 0;

  const put = (pattern, bits, firstDeltaBit, lastDeltaBit, fields = {}) => {
    const delta = roll(2 ** (lastDeltaBit - firstDeltaBit + 1));
    tokens.push([bits, { 0: pattern, [firstDeltaBit]: delta, ...fields }]);
    clock += delta;
  };
  const timestamp = (fields) => tokens.push([is12 ? 64 : 48, { 0: 1, ...fields }]);
  const pause = (cycles) => {
    timestamp({ 12: cycles });
    clock += cycles;
  };
  const register = ({ me, pipe }, address, value, isCompute) =>
    put(0b1001, 64, 4, 6, { 7: pipe, 9: me, 15: isCompute, 16: address, 32: value });
  const instruction = (slot, op) =>
    is12 ? put(0b010, 20, 3, 5, { 7: slot, 12: op }) : put(0b010, 20, 4, 6, { 8: slot, 13: op });
  const cuOf = ({ array, wgp }) => wgp + 128 * array;
  const occupy = (place, start) =>
    wrote.occupancy.push([clock, cuOf(place), place.simd, place.slot, start, place.queue.id, ENTRY, 0, 0, 0, 0, 0]);

  const start = (place) => {
    const { array, wgp, simd, slot, queue } = place;
    const own = is12 ? { 15: slot, 20: queue.pipe, 22: queue.me } : { 13: slot, 21: queue.pipe, 23: queue.me };
    const fields = { 7: array, 8: simd, 10: wgp, 25: [1, 65, 90][roll(3)], ...own };
    if (roll(2)) put(0b01100, 32, 5, 6, fields);
    else {
      put(0b11100, is12 ? 40 : 48, 5, 6, fields);
      // On gfx12, odd bytes extend the token.
      if (is12) tokens.push([8, { 0: 0xff }], [8, { 0: 0x13 }], [4, {}]);
    }
    occupy(place, 1);
  };
  const end = (place) => {
    put(0b10101, 20, 5, 7, { 8: place.array, 9: place.simd, 11: place.wgp, 15: place.slot });
    occupy(place, 0);
  };

  const execute = ({ slot }, kind) => {
    if (kind === "barrier" && is12) return null;
    if (slot < 16 && roll(3) === 0) put(0b10100, 24, 5, 7, { 8: 1 << slot });
    const [op, cycles = 1] = kind === "wait" || kind === "barrier" || (kind === "valu" && roll(2)) ? [] : next(kind);
    if (op !== undefined || kind === "barrier") instruction(slot, op ?? 19);
    else if (kind === "valu") put(0b011, 12, 3, 5, { 7: slot });
    else if (slot < 16 && roll(2)) put(0b00100, 24, 5, 7, { 8: 1 << slot });
    else put(0b1101, 12, 4, 6, { 7: slot });
    return clock + cycles;
  };

  const anyPlace = () => ({
    array: roll(2),
    wgp: roll(is12 ? 16 : 8),
    simd: roll(4),
    slot: roll(32),
    queue: QUEUES[roll(2)],
  });
  const asides = [
    () => put(...next("filler")),
    () => tokens.push([4, {}]),
    () => pause(roll(300)),
    () => {
      put(0b1000, 8, 4, 7);
      clock += 4;
    },
    () => {
      const [op, cycles, category] = next("otherSimd");
      instruction(roll(32), op);
      wrote.other_simd.push([clock, cycles, cuOf(TARGET), category]);
    },
    () => {
      const place = anyPlace();
      if (cuOf(place) === cuOf(TARGET) && place.simd === TARGET.simd) return;
      start(place);
      instruction(30, 0);
      end(place);
    },
    () => {
      const [place, isShort, isSpecial] = [anyPlace(), roll(2), roll(2)];
      const { array, wgp, simd, slot } = place;
      const value = roll(isShort ? 2 ** 8 : 2 ** 32);
      const [length12, flagAt] = isShort ? [32, 30] : [56, 54];
      if (is12)
        put(isShort ? 0b1000110 : 0b0000110, length12, 7, 9, {
          10: array,
          11: simd,
          13: wgp,
          17: slot,
          22: value,
          [flagAt + roll(2)]: isSpecial,
        });
      else
        put(isShort ? 0b10110 : 0b00110, isShort ? 28 : 52, 5, 7, {
          8: array,
          9: simd,
          11: wgp,
          14: isSpecial,
          15: slot,
          20: value,
        });
      if (is12 || !isSpecial) wrote.shaderdata.push([clock, value, cuOf(place), simd, slot, isShort + 2 * isSpecial]);
    },
    () => {
      pause(2);
      const realtime = 2 ** (is12 ? 51 : 35) + 2 * clock;
      timestamp({ [is12 ? 7 : 9]: 1, 12: realtime });
      // A second sample in the same cycle is averaged into the first.
      const isRepeated = roll(8) === 0;
      if (isRepeated) timestamp({ [is12 ? 7 : 9]: 1, 12: realtime + 3 });
      wrote.realtime.push([clock, realtime + Number(isRepeated)]);
    },
  ];

  for (const word of MARKER_WORDS) register(QUEUES[0], 0xc342, word, 0);
  for (const queue of QUEUES) entryRegisters(queue).map((value, at) => register(queue, 0x0c + at, value, 1));
  pause(2 ** 33);

  // The last wave is longer than the decoder's staging columns, and takes the file past its first window.
  const launch = (slot, trips) => ({
    ...TARGET,
    slot,
    queue: QUEUES[roll(2)],
    path: pathThrough(KERNEL, trips, roll),
    ran: [],
  });
  const slots = [0, 7, 15, 16, 31].map((slot) => [launch(slot, 9), launch(slot, slot === 7 ? 1600 : 20)]);
  while (slots.length > 0) {
    if (roll(2)) asides[roll(asides.length)]();
    const turn = roll(slots.length);
    const [wave] = slots[turn];
    if (wave.ran.length === 0) {
      start(wave);
      wave.begin = clock;
    }
    const { kind, address } = wave.path[wave.ran.length];
    if (kind === "end") {
      pause(100);
      end(wave);
      wrote.wave.push({ place: [cuOf(wave), wave.simd, wave.slot, wave.begin, clock], instructions: wave.ran });
      if (slots[turn].shift() && slots[turn].length === 0) slots.splice(turn, 1);
    }
    wave.ran.push([CATEGORY[kind], wave.queue.id, address, kind === "end" ? clock : execute(wave, kind)]);
  }
  return { bytes: pack(tokens), code: codeIndexOf(KERNEL), wrote };
}
