// Builds raw traces token by token, for what no real capture shows.

/** Packs tokens of `[bits, { firstBit: value }]` into bytes, low bits first. */
export function pack(tokens) {
  const bytes = Buffer.alloc(Math.ceil(tokens.reduce((sum, [bits]) => sum + bits, 0) / 8));
  let start = 0;
  for (const [bits, fields] of tokens) {
    for (const [first, value] of Object.entries(fields)) {
      const at = start + Number(first);
      let rest = BigInt(value) << BigInt(at & 7);
      for (let byte = at >> 3; rest > 0n; rest >>= 8n) bytes[byte++] |= Number(rest & 0xffn);
    }
    start += bits;
  }
  return bytes;
}

const rdnaRegister = (address, value, isCompute) => [64, { 0: 0b1001, 15: isCompute, 16: address, 32: value }];

/** gfx12 tokens for slot 0 of the traced SIMD. Each takes one cycle. */
export const gfx12 = {
  trace: (tokens, headerBits = {}) => pack([[64, { 0: 0b0010001, 7: 4, ...headerBits }], ...tokens]),
  entry: (address) => rdnaRegister(0x0c, address / 256, 1),
  start: (count = 1) => [32, { 0: 0b01100, 5: 1, 25: count }],
  longStart: ({ pipe, me, workgroup }) => [40, { 0: 0b11100, 5: 1, 20: pipe, 22: me, 33: workgroup }],
  end: [20, { 0: 0b10101, 5: 7 }],
  valu: [12, { 0: 0b011, 3: 1 }],
  immediate: [12, { 0: 0b1101, 4: 1 }],
  op: (op) => [20, { 0: 0b010, 3: 1, 12: op }],
  pause: [8, { 0: 0b1000, 4: 6 }],
  lostPackets: [64, { 0: 1, 8: 1 }],
  /** Loads code object `id` at `address`, as rocprofv3 marks it. */
  markers: (id, address, wasLoadedBefore) =>
    [0x434f5200, 0x204, address, 0x104, 2 ** 16, 0x004, (id << 2) | (wasLoadedBefore ? 2 : 0)].map((value) =>
      rdnaRegister(0xc342, value, 0),
    ),
};

/** gfx9 tokens for slot 0 of SIMD 0 on the traced CU. */
export const gfx9 = {
  trace: (tokens) => pack([[64, { 13: 6 }], ...tokens]),
  entry: (address) => [48, { 0: 15, 7: 1, 9: 0x0c, 16: address / 256 }],
  start: (count = 1) => [32, { 0: 3, 4: 1, 22: count }],
  end: [16, { 0: 6, 4: 1 }],
  op: (op) => [48, { 0: 13, 4: 1, 8: 2, 32: 10, 36: 1, 43: op }],
  immediate: [32, { 0: 13, 4: 1, 8: 3 }],
  misc: (kind) => [16, { 13: kind }],
  pause: (ticks) => [16, { 4: ticks }],
  counters: [64, { 0: 14, 12: 7 }],
};
