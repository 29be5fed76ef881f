import * as fc from "fast-check";
import { expect, test } from "vitest";
import { at, median, quantile } from "../src/index.ts";

test("a quantile lies between its two neighbours, as NumPy's does", () => {
  expect([0, 0.25, 0.5, 0.9, 1].map((share) => quantile([1, 2, 4, 14], share))).toEqual([
    1,
    1.75,
    3,
    expect.closeTo(11),
    14,
  ]);
  expect(quantile([1, 2, 4, 14], 0.9, "lower")).toBe(4);
  expect(median([10, 9, 100])).toBe(10);
  expect(median([1, Infinity, Infinity])).toBe(Infinity);
  expect(median([])).toBeNaN();
});

test("as many values lie above the median as below it", () =>
  fc.assert(
    fc.property(fc.uniqueArray(fc.integer(), { minLength: 1 }), (values) => {
      const middle = median(values);
      return values.filter((value) => value < middle).length === values.filter((value) => value > middle).length;
    }),
  ));

test("an index that misses is an error", () => {
  expect(at(Uint8Array.of(0), 0)).toBe(0);
  expect(() => at([0], 1)).toThrow("no item at index 1 of 1");
});
