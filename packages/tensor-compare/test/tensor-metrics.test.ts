import { join } from "node:path";
import { expect, test } from "vitest";
import * as api from "../src/index.ts";
import { tensorOf, vector } from "./write-dumps.ts";

const rows = (values) => ({ ...vector(values), shape: [values.length / 2, 2] });

test("relative differences, whole and per token", () => {
  const [x, y] = [rows([0, 0, 1, 2, 1, 2]), rows([0, 0, 2, 4, -1, -2])];
  expect(api.relativeDifference(x, y)).toBeCloseTo(25 / 35, 12);
  expect(api.relativeDifferencePerToken(x, y, -2)).toEqual([0, 0.2, 2]);
  expect(() => api.relativeDifference(x, vector([1]))).toThrow(expect.objectContaining({ code: "shape_mismatch" }));
});

test("the first maximum wins, and a NaN over it", () => {
  expect(api.coordinateOfMaximum(rows([1, 9, 9, 2]))).toEqual([0, 1]);
  expect(api.coordinateOfMaximum(rows([1, 9, NaN, NaN]))).toEqual([1, 0]);
});

test("shapes, dtypes, pairs and exit codes", () => {
  const tensor = tensorOf([1, 1, 4], () => 0);
  expect([api.unifyShape(tensor, [4]).shape, api.unifyShape(tensor, [2, 2]).shape]).toEqual([[4], [1, 1, 4]]);
  expect([api.smallerDtype("bfloat16", "float32"), api.smallerDtype("float16", "float32")]).toEqual([
    "bfloat16",
    undefined,
  ]);
  expect(api.mapPair({ baseline: 1, target: 2 }, String)).toEqual({ baseline: "1", target: "2" });
  const outcomes = [
    { name: "a", status: "passed" },
    { name: "grad", status: "failed" },
  ];
  expect(["gra", "gra."].map((allowFailed) => api.exitCodeFor(outcomes, { allowFailed }))).toEqual([1, 0]);
  expect(api.exitCodeFor([{ name: "a", status: "skipped" }])).toBe(1);
});

test("assertClose uses PyTorch's tolerances, and says where and by how much", () => {
  api.assertClose(vector([1.0078125, Infinity], "bfloat16"), vector([1, Infinity], "bfloat16"));
  api.assertClose(vector([NaN]), vector([NaN], "float64"), { equalNan: true, checkDtype: false });
  expect(() => api.assertClose(rows([1, 2, 3, 4.5]), rows([1, 2, 3, 4]))).toThrow(
    /1 of 4 elements.*\n.*0\.5 at \[1, 1\].*\n.*0\.125 at \[1, 1\]/,
  );
  for (const [actual, expected] of [
    [vector([1]), vector([Infinity])],
    [vector([NaN]), vector([NaN])],
    [vector([1]), vector([1], "float64")],
    [vector([2n ** 60n], "int64"), vector([2n ** 60n + 1n], "int64")],
  ]) {
    expect(() => api.assertClose(actual, expected)).toThrow(expect.objectContaining({ code: "not_close" }));
  }
});

test("a file is summarized, and loaded by name", async () => {
  const path = join(import.meta.dirname, "../../tensor-files/test/fixtures/arrays.npz");
  const summary = api.fileSummarySchema.parse(await api.summarizeFile(path));
  expect(summary.tensors[1]).toMatchObject({
    name: "layer/f",
    dtype: "int16",
    statistics: { mean: 6.5, min: -5, max: 18 },
  });
  expect(api.formatFileSummary(summary)).toContain("holds 2 tensors");
  const tensors = api.readTensors(path);
  api.assertClose(tensors.get("c"), tensors.get("layer/f"), { checkDtype: false });
});
