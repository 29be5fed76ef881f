import { expect, test } from "vitest";
import { formatInterval } from "../../src/present/quantities.ts";

test.each([
  [5.2, [2.277, 7], "x2.28 to x7.0"],
  [2.3, [1.746, 3.2], "+74.6% to +220.0%"],
  [1.02, [0.98, 1.05], "-2.0% to +5.0%"],
])("the bounds around %s take its form", (ratio, interval, text) => {
  expect(formatInterval({ ratio, interval })).toBe(text);
});
