import { DTYPE_INFO, DTYPES } from "@diag/tensor-files";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { measure } from "../../src/analyse/numerics/measure.ts";
import { percentilesOf } from "../../src/analyse/numerics/percentiles.ts";
import { readNumbers } from "../../src/analyse/numerics/read-view.ts";
import { addScalar } from "../../src/analyse/numerics/scalar-kernel.ts";
import { PairTotals } from "../../src/analyse/numerics/totals.ts";
import { viewOfUserTensor } from "../../src/model/tensor-view.ts";
import { runNow } from "../../src/model/work.ts";
import { noise, tensorOf } from "../write-dumps.ts";

const view = (tensor) => viewOfUserTensor(tensor, "test");

/** `count` values of any bits. Under a mask, their top bytes stay near one another, at any magnitude. */
function anyView(dtype, count) {
  const { bytes, values } = DTYPE_INFO[dtype];
  const length = (count * bytes) / values;
  return fc
    .tuple(
      fc.uint8Array({ minLength: length, maxLength: length }),
      fc.noBias(fc.nat(127)),
      fc.constantFrom(0x80, 0x81, 0xff),
    )
    .map(([random, top, mask]) => {
      const width = Math.max(1, bytes / values);
      const data = random.map((byte, index) => (index % width === width - 1 ? (byte & mask) | (top & ~mask) : byte));
      return view({ dtype, shape: [count / values], data });
    });
}

function expectSame(found, expected, scale = Math.abs(expected)) {
  if (Number.isFinite(scale)) expect(Math.abs(found - expected)).toBeLessThanOrEqual(1e-6 * scale + 1e-300);
}

test.each(DTYPES)("the SIMD kernels agree with the scalar one on %s against every dtype", async (first) => {
  for (const second of DTYPES) {
    const views = fc
      .constantFrom(2, 26, 128, 256)
      .chain((count) => fc.tuple(anyView(first, count), anyView(second, count)));
    const property = fc.property(views, ([x, y]) => {
      const { totals } = runNow(measure(x, y));
      const scalar = new PairTotals(false);
      addScalar(scalar, readNumbers(x), readNumbers(y), 0);
      for (const key of ["squaredDiff", "absDiff", "maxDiff"]) expectSame(totals[key], scalar[key]);
      expect([totals.nonFiniteCount, totals.firstNonFinite]).toEqual([scalar.nonFiniteCount, scalar.firstNonFinite]);
      for (const side of ["x", "y"]) {
        for (const key of ["count", "min", "max", "nanCount", "infCount"])
          expect(totals[side][key] + 0).toBe(scalar[side][key] + 0);
        expectSame(totals[side].absSum, scalar[side].absSum);
        expectSame(totals[side].energy, scalar[side].energy);
        expectSame(totals[side].mean, scalar[side].mean, scalar[side].absSum);
      }
    });
    await fc.assert(property, { numRuns: first === "bfloat16" && second === first ? 500 : 6 });
  }
});

test.each([
  ["bfloat16", 2 ** 100],
  ["bfloat16", 2 ** -120],
  ["float64", 1e300],
  ["float64", 1e-300],
])("a doubled %s tensor of magnitude %d has a relative difference of a fifth", (dtype, magnitude) => {
  const [x, y] = [1, 2].map((factor) => view(tensorOf([128], (at) => factor * magnitude * (1 + (at % 4)), dtype)));
  const measured = runNow(measure(x, y));
  expect(measured.relDiff).toBeCloseTo(0.2, 7);
  expect(measured.x.mean / magnitude).toBeCloseTo(2.5, 7);
});

test("a small spread around a large mean survives", () => {
  const x = view(tensorOf([10000], (at) => 1e9 + (at % 2), "float64"));
  expect(runNow(measure(x, x)).x.std).toBeCloseTo(0.500025, 6);
});

test.each(["bfloat16", "float32"])("no bit of a %s result depends on the chunk size", async (dtype) => {
  const [x, y] = [0, 1].map((seed) => view(tensorOf([601, 199], (row, column) => noise(row, column, seed), dtype)));
  const whole = runNow(measure(x, y, { chunkBytes: 2 ** 23 }));
  await fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 2 ** 17 }),
      (chunkBytes) => void expect(runNow(measure(x, y, { chunkBytes }))).toEqual(whole),
    ),
    { numRuns: 20 },
  );
});

test.each([100, 40001])("percentiles of %d values are those of the sorted values", (count) => {
  const x = tensorOf([count], (at) => noise(at));
  const found = runNow(percentilesOf(view(x), view(tensorOf([count], () => 0, "bfloat16"))));
  for (const [values, percentiles] of [
    [x.data.toSorted(), found.x],
    [x.data.map(Math.abs).sort(), found.absDiff],
  ]) {
    for (const level of [1, 5, 50, 95, 99]) {
      const at = (level / 100) * (count - 1);
      expect(percentiles[level]).toBeCloseTo(
        values[Math.floor(at)] * (1 - (at % 1)) + values[Math.ceil(at)] * (at % 1),
        12,
      );
    }
  }
});
