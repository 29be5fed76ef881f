import { expect, test } from "vitest";
import { errorsByRow } from "../../src/analyse/numerics/error-profile.ts";
import { MAX_PROFILE_LENGTH } from "../../src/analyse/numerics/workspace.ts";
import { viewOfUserTensor } from "../../src/model/tensor-view.ts";

/** Whole numbers, whose sums are exact in any order. */
function profileOf(rows, width, modulus) {
  const values = Float32Array.from({ length: rows * width }, (_, index) => index % modulus);
  const view = (data) => viewOfUserTensor({ dtype: "float32", shape: [rows, width], data }, "test");
  const expected = { rows: new Float64Array(rows), columns: new Float64Array(width) };
  values.forEach((value, index) => {
    expected.rows[Math.floor(index / width)] += value ** 2;
    expected.columns[index % width] += value ** 2;
  });
  const columns = new Float64Array(width);
  const work = errorsByRow(view(values), view(new Float32Array(values.length)), { width, slots: rows, columns });
  return { work, columns, expected };
}

const firstDifference = (found, expected) => expected.findIndex((value, index) => found[index] !== value);

test.each([
  [300_000, 1],
  [301, 1001],
  [7, 50_001],
  [2, MAX_PROFILE_LENGTH],
])("two profiles of %i rows of %i that take turns each get their own sums", (rows, width) => {
  let pending = [profileOf(rows, width, 11), profileOf(rows, width, 13)];
  let turns = 0;
  for (; pending.length > 0; turns++) {
    pending = pending.filter(({ work, columns, expected }) => {
      const { done, value } = work.next();
      if (!done) return true;
      expect(firstDifference(value.squaredDiff, expected.rows)).toBe(-1);
      expect(firstDifference(value.energy, expected.rows)).toBe(-1);
      expect(firstDifference(columns, expected.columns)).toBe(-1);
      return false;
    });
  }
  expect(turns).toBeGreaterThan(1);
});
