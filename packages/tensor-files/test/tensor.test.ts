import { expect, test } from "vitest";
import { storeTensor, toNumbers } from "../src/index.ts";

test("strides and an offset select from the data", () => {
  const data = new Int16Array([9, 1, 2, 3, 4, 5, 6]);
  expect([...toNumbers({ dtype: "int16", shape: [3, 2], strides: [1, 3], offset: 1, data })]).toEqual([
    1, 4, 2, 5, 3, 6,
  ]);
});

test("unaligned bytes serve any dtype, and float4 gives its low nibble first", () => {
  expect([...toNumbers({ dtype: "bfloat16", shape: [], data: Uint8Array.of(0, 0x80, 0x3f).subarray(1) })]).toEqual([1]);
  expect([...toNumbers({ dtype: "float4_e2m1fn_x2", shape: [1], data: Uint8Array.of(0xf1) })]).toEqual([0.5, -6]);
});

test.each([
  [{ dtype: "bfloat16", shape: [2], data: new Float32Array(1) }, "must be a Uint16Array"],
  [{ dtype: "float32", shape: [2], data: new Float32Array(3) }, "takes 8 bytes"],
  [{ dtype: "float32", shape: [2], strides: [5], data: new Float32Array(3) }, "needs 24 bytes"],
  [{ dtype: "float", shape: [], data: new Float32Array(1) }, "not a known dtype"],
  [[1, 2], "expected a tensor"],
])("a malformed tensor is refused: %#", (tensor, cause) => {
  expect(() => storeTensor(tensor, "x")).toThrow(
    expect.objectContaining({ code: "invalid_tensor", message: expect.stringContaining(cause) }),
  );
});
