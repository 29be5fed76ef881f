// Writes a gfx9 trace with every kind of token and every op, and notes what it wrote.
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

const TARGET_CU = 9;
const Status = { stalled: 1, issued: 2, immediate: 3 };
const OPS = {
  smem: [0, 16],
  salu: [1, 17],
  getpc: [7],
  vmem: [2, 3],
  flat: [4, 14],
  lds: [6],
  valu: [5, 18, 28],
  taken: [12],
  notTaken: [13],
  message: [15],
  // Tokens of which only the delta counts, as their type and length.
  filler: [
    [4, 16],
    [7, 16],
    [8, 16],
    [9, 16],
    [11, 64],
  ],
};

const KERNEL = kernelOf([
  ["s_load_dword s0, s[0:1], 0x0", "smem"],
  ["global_load_dword v1, v0, s[0:1]", "vmem"],
  ["flat_store_dword v[0:1], v2", "flat"],
  [".long 0xbf800000", "silent"],
  ["ds_write_b32 v0, v1", "lds"],
  ["s_waitcnt vmcnt(0)", "wait"],
  ["s_add_i32 s0, s0, 1", "salu"],
  ["s_getpc_b64 s[2:3]", "getpc"],
  ["s_barrier", "barrier"],
  ["v_add_f32_e32 v1, v1, v2", "valu"],
]);

/** An instruction of `wrote.wave` is `[category, code object, address, time]`: when it issued, or for a wait its end. */
export function gfx9Trace() {
  const [roll, next] = [dice(9), inTurns(OPS)];
  const tokens = [[64, { 0: 0x11, 13: 5, 16: 0xf, 20: TARGET_CU, 26: 0x3f }]];
  const wrote = { gfxip: 9, rt_frequency: 100e6, occupancy: [], wave: [], shaderdata: [], realtime: [], perf: [] };
  let clock = 0;

  const put = (type, bits, fields = {}, ticks = roll(2)) => {
    tokens.push([bits, { 0: type, 4: ticks, ...fields }]);
    clock += 4 * ticks;
  };
  const queueFields = ({ me, pipe }) => ({ 5: pipe, 7: (me + 1) % 2 });
  const register = (address, value) => put(2, 64, { ...queueFields(QUEUES[0]), 16: address, 32: value });
  const placeFields = ({ array = 0, cu, simd, slot }) => ({ 5: array, 6: cu, 10: slot, 14: simd });
  const occupy = ({ cu, simd, slot, queue }, start) =>
    wrote.occupancy.push([clock, cu, simd, slot, start, queue.id, ENTRY, 0, 0, 0, 0, 0]);
  const start = (place) => {
    put(3, 32, { ...placeFields(place), 16: place.queue.pipe, 18: place.queue.me, 22: [1, 64][roll(2)] });
    occupy(place, 1);
  };
  const end = (place) => {
    put(6, 16, placeFields(place));
    occupy(place, 0);
  };
  const issue = ({ simd, slot }, status) => put(13, 32, { 5: simd, [8 + 2 * slot]: status }, 1);
  const tellKind = (wave) => put(10, 16, { 5: wave.slot, 9: wave.simd, 11: wave.pending.shift() });

  const execute = (wave, kind) => {
    for (let stalls = kind === "wait" || kind === "end" ? 0 : roll(3); stalls > 0; stalls--)
      issue(wave, Status.stalled);
    if (kind !== "wait") {
      issue(wave, Status.issued);
      wave.pending.push(next(kind === "barrier" || kind === "end" ? "message" : kind));
    }
    const issuedAt = clock;
    // A kind token may come after the wave's next instructions have issued.
    while (wave.pending.length > (kind === "end" ? 0 : roll(3))) tellKind(wave);
    if (kind !== "wait" && kind !== "barrier") return kind === "end" ? issuedAt + 4 : issuedAt;
    issue(wave, Status.immediate);
    return clock + 4;
  };

  // The first reset fixes the base, and sets the clock back by a tick.
  const resetTime = (value) => {
    tokens.push([16, { 13: 1 }], [16, { 0: 7 }], [64, { 0: 1, 4: 1, 16: value }]);
  };
  put(0, 16, {}, 200);
  resetTime(2 ** 40);
  clock -= 4;
  const base = 2 ** 40 - clock;

  const anyPlace = () => ({ cu: roll(16), simd: roll(4), slot: roll(10), queue: QUEUES[roll(2)] });
  const asides = [
    () => put(...next("filler")),
    () => put(0, 16, {}, roll(8) === 0 ? roll(256) : 2),
    () => {
      clock += 4 * roll(20);
      resetTime(base + clock + roll(4));
    },
    () => {
      const place = anyPlace();
      // The other shader array has a CU of the same number, whose instructions are not traced.
      if (place.cu === TARGET_CU) Object.assign(place, { array: 1, slot: 3 });
      start(place);
      end(place);
    },
    () => {
      const [place, value] = [anyPlace(), roll(2 ** 32)];
      put(12, 48, { ...placeFields(place), 16: value });
      wrote.shaderdata.push([clock, value, place.cu, place.simd, place.slot, 0]);
    },
    () => {
      // The low half is read twice, and may wrap in between.
      const [low, lowAgain] = [roll(2 ** 32), roll(2 ** 32)];
      for (const value of [5, low, 7, lowAgain]) register(0xc343, value);
      wrote.realtime.push([clock, (lowAgain < low ? 8 : 7) * 2 ** 32 + lowAgain]);
    },
  ];

  for (const word of MARKER_WORDS) register(0xc342, word);
  for (const queue of QUEUES) {
    entryRegisters(queue).map((value, at) => put(at ? 5 : 15, 48, { ...queueFields(queue), 9: 0x0c + at, 16: value }));
  }
  for (let cu = 0; cu < 16; cu++) {
    const [bank, events] = [cu % 4, [0, 0, 0, 0].map(() => roll(2 ** 13))];
    put(14, 64, { 5: 1, 6: cu, 12: 1 });
    put(14, 64, { 6: cu, 10: bank, 12: events[0], 25: events[1], 38: events[2], 51: events[3] });
    wrote.perf.push([clock - 4 * cu, ...events, cu, bank]);
  }

  // The last wave takes the file past the decoder's first window.
  const launch = (simd, slot, trips) => ({
    cu: TARGET_CU,
    simd,
    slot,
    queue: QUEUES[roll(2)],
    path: pathThrough(KERNEL, trips, roll),
    ran: [],
    pending: [],
  });
  const places = [
    [0, 0],
    [0, 9],
    [1, 4],
    [2, 8],
    [3, 1],
  ];
  const slots = places.map(([simd, slot]) => [launch(simd, slot, 9), launch(simd, slot, simd === 3 ? 800 : 40)]);
  while (slots.length > 0) {
    if (roll(4) === 0) asides[roll(asides.length)]();
    const turn = roll(slots.length);
    const [wave] = slots[turn];
    if (wave.ran.length === 0) {
      start(wave);
      wave.begin = clock;
    }
    const { kind, address } = wave.path[wave.ran.length];
    wave.ran.push([CATEGORY[kind === "getpc" ? "salu" : kind], wave.queue.id, address, execute(wave, kind)]);
    if (kind !== "end") continue;
    end(wave);
    wrote.wave.push({ place: [wave.cu, wave.simd, wave.slot, wave.begin, clock], instructions: wave.ran });
    if (slots[turn].shift() && slots[turn].length === 0) slots.splice(turn, 1);
  }
  return { bytes: pack(tokens), code: codeIndexOf(KERNEL), wrote };
}
