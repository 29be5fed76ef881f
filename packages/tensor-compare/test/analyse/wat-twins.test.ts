// What each kernel of wasm/moments.wat.ts means, in plain TypeScript.
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { workspace } from "../../src/analyse/numerics/workspace.ts";

const sum = (values) => values.reduce((total, value) => total + value, 0);

function side(values, shift = 0) {
  const centred = values.map((value) => value - shift);
  return [
    sum(centred),
    sum(centred.map((value) => value ** 2)),
    sum(values.map(Math.abs)),
    Math.min(...values),
    Math.max(...values),
  ];
}

function difference(xs, ys) {
  const distances = xs.map((x, index) => Math.abs(x - ys[index]));
  return [sum(distances.map((value) => value ** 2)), sum(distances), Math.max(...distances)];
}

const widenBfloat16 = (codes) => [...new Float32Array(Uint32Array.from(codes, (code) => code << 16).buffer)];
const widenFloat32 = (codes) => [...new Float32Array(Uint32Array.from(codes).buffer)];

const { kernels, results, columns, x, y } = workspace();

/** Puts the values into a lane, and gives their address. */
function put(lane, values) {
  lane.bytes.set(new Uint8Array(values.buffer));
  return lane.bytes.byteOffset;
}

/** The kernels add in another order, which shows where a sum cancels. */
function expectResults(expected, precision, magnitude = 0) {
  for (const [slot, value] of expected.entries()) {
    const scale = Math.abs(value) + (slot === 0 ? magnitude : 0);
    expect(Math.abs(results[slot] - value), `slot ${slot}`).toBeLessThanOrEqual(precision * scale);
  }
}

/** Two lists of one length, which is a multiple of `step`. */
const twoLists = (item, step) =>
  fc.integer({ min: 1, max: 3 }).chain((runs) => {
    const list = fc.array(item, { minLength: runs * step, maxLength: runs * step });
    return fc.tuple(list, list);
  });
const double = fc.integer().map((whole) => whole / 977);
// Magnitudes from 2^-31 to 2^33. The caller leaves what float32 cannot square to the float64 kernels.
const bfloat16 = fc
  .tuple(fc.boolean(), fc.integer({ min: 0x3000, max: 0x4fff }))
  .map(([isNegative, code]) => code + 0x8000 * isNegative);

test("sideFloat64 and differenceFloat64 equal their twins", () =>
  fc.assert(
    fc.property(twoLists(double, 8), double, ([xs, ys], shift) => {
      const [xAt, yAt] = [put(x, Float64Array.from(xs)), put(y, Float64Array.from(ys))];
      kernels.sideFloat64(xAt, xs.length, shift, 0);
      expectResults(side(xs, shift), 1e-14, sum(xs.map((value) => Math.abs(value - shift))));
      kernels.differenceFloat64(xAt, yAt, xs.length, 0);
      expectResults(difference(xs, ys), 1e-14);
    }),
  ));

test("sideBfloat16 and differenceBfloat16 equal their twins, as far as float32 sums can", () =>
  fc.assert(
    fc.property(twoLists(bfloat16, 128), ([xCodes, yCodes]) => {
      const [xAt, yAt] = [put(x, Uint16Array.from(xCodes)), put(y, Uint16Array.from(yCodes))];
      const [xs, ys] = [widenBfloat16(xCodes), widenBfloat16(yCodes)];
      kernels.sideBfloat16(xAt, xs.length, 0, -1);
      expectResults(side(xs), 1e-6, sum(xs.map(Math.abs)));
      kernels.differenceBfloat16(xAt, yAt, xs.length, 0, -1);
      expectResults(difference(xs, ys), 1e-6);
    }),
  ));

test.each([
  ["widenBfloat16", Uint16Array, widenBfloat16],
  ["widenFloat32", Uint32Array, widenFloat32],
])("%s equals its twin on any bits", (name, Codes, twin) =>
  fc.assert(
    fc.property(fc.array(fc.noBias(fc.integer()), { minLength: 1, maxLength: 50 }), (bits) => {
      const codes = Codes.from(bits);
      kernels[name](put(x, codes), codes.length, x.values.byteOffset);
      expect([...x.values.subarray(0, codes.length)]).toEqual(twin(codes));
    }),
  ),
);

test("rowFloat64 equals its twin at any length, and leaves out an infinity that has its equal", () => {
  const value = fc.oneof({ arbitrary: double, weight: 20 }, fc.constantFrom(Infinity, -Infinity, NaN));
  const pair = fc.oneof(
    fc.tuple(value, value),
    value.map((same) => [same, same]),
  );
  const rounded = (numbers) => Array.from(numbers, Math.fround);
  return fc.assert(
    fc.property(fc.array(pair, { minLength: 1, maxLength: 9 }), fc.constantFrom(1, 2 ** -9), (pairs, scale) => {
      const kept = pairs.map(([a, b]) => (a === b && !Number.isFinite(a) ? [0, 0] : [a * scale, b * scale]));
      const squares = kept.map(([a, b]) => (a - b) * (a - b));
      // The 7 lies past the row's end.
      const laid = (lane, which) => put(lane, Float64Array.from([...pairs.map((both) => both[which]), 7 * which]));
      columns.fill(1, 0, pairs.length + 1);
      kernels.rowFloat64(laid(x, 0), laid(y, 1), pairs.length, scale, columns.byteOffset, 0);
      expect([...columns.subarray(0, pairs.length + 1)]).toEqual([...squares, 0].map((square) => 1 + square));
      expect(rounded(results.subarray(0, 2))).toEqual(
        rounded([sum(squares), sum(kept.map(([a, b]) => a * a + b * b))]),
      );
    }),
  );
});
