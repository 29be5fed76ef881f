import { toNumbers } from "@diag/tensor-files";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { readNumbers } from "../../src/analyse/numerics/read-view.ts";
import { compareDumps } from "../../src/index.ts";
import { viewOfUserTensor } from "../../src/model/tensor-view.ts";
import { noise, tensorOf, vector, writeDumps } from "../write-dumps.ts";

const NAMES = ["s", "n", "d"];
const range = (length) => Array.from({ length }, (_, index) => index);
const role = fc.record({
  as: fc.constantFrom("concat", "zigzag", "partial", "replicated"),
  dim: fc.nat(2),
  size: fc.integer({ min: 1, max: 3 }),
});

/** The indexes of a dim that one rank holds, given the splits of that dim from the outermost in. */
function held(indexes, splits, places) {
  return splits.reduce((own, { as, axis, size }) => {
    const chunk = (nth, pieces) => own.slice((nth * own.length) / pieces, ((nth + 1) * own.length) / pieces);
    return as === "zigzag"
      ? [...chunk(places[axis], 2 * size), ...chunk(2 * size - 1 - places[axis], 2 * size)]
      : chunk(places[axis], size);
  }, indexes);
}

test("sharding by any dims, in any order of dims, and unsharding gives the tensor back", () => {
  const layouts = fc.tuple(fc.tuple(role, role, role), fc.shuffledSubarray([0, 1, 2], { minLength: 3 }), fc.boolean());
  const property = fc.asyncProperty(layouts, async ([drawn, order, fused]) => {
    // Only the outermost split of the token dim can be a zigzag.
    const roles = drawn.map((own, index) => ({
      ...own,
      axis: ["cp", "tp", "ep"][index],
      ...(own.as === "zigzag" && (index === 0 ? { dim: 0 } : { as: "concat" })),
    }));
    const splitsOf = (dim) => roles.filter((own) => own.dim === dim && ["concat", "zigzag"].includes(own.as));
    const shape = range(3).map((dim) => splitsOf(dim).reduce((product, { size }) => product * size, 2));
    const valueAt = (s, n, d) => 1 + s * 10000 + n * 100 + d;
    const spelled = order.map((dim) => {
      const modifiers = roles
        .filter((own) => own.dim === dim && own.as !== "replicated")
        .map(({ as, axis }) => (as === "concat" ? axis : `${axis}:${as}`));
      return NAMES[dim] + (modifiers.length > 0 ? `[${modifiers}]` : "");
    });
    const dims = [
      ...spelled,
      "#",
      ...roles.filter(({ as }) => as === "replicated").map(({ axis }) => `${axis}:replicated`),
    ].join(" ");
    const grid = roles.reduce(
      (all, { axis, size }) => all.flatMap((places) => range(size).map((rank) => ({ ...places, [axis]: rank }))),
      [{}],
    );
    const shards = grid.map((places, rank) => {
      const indexes = range(3).map((dim) => held(range(shape[dim]), splitsOf(dim), places));
      const weight = roles.reduce(
        (product, { as, axis, size }) => product * (as !== "partial" ? 1 : places[axis] === 0 ? size : -1),
        1,
      );
      const value = tensorOf(
        order.map((dim) => indexes[dim].length),
        (...at) => weight * valueAt(...range(3).map((dim) => indexes[dim][at[order.indexOf(dim)]])),
      );
      return {
        name: "x",
        value,
        dims,
        rank: grid.length - 1 - rank,
        axes: Object.fromEntries(roles.map(({ axis, size }) => [axis, [places[axis], size]])),
      };
    });
    const whole = tensorOf(shape, valueAt);
    const baseline = fused
      ? { value: { ...whole, shape: [1, shape[0], shape[1] * shape[2]] }, dims: "1 t (n*d)" }
      : { value: whole, dims: "s n d" };
    const { tensors } = await compareDumps(writeDumps([{ name: "x", ...baseline }]), writeDumps(shards));
    expect(tensors, dims).toMatchObject([{ status: "passed", maxAbsDiff: 0, numel: whole.data.length }]);
  });
  return fc.assert(property, { numRuns: 120 });
});

test("any range of any strided tensor reads as its decoded values do", async () => {
  const data = Float64Array.from({ length: 200_000 }, (_, index) => index);
  const dim = fc.tuple(fc.integer({ min: 1, max: 9 }), fc.constantFrom(0, 1, 2, 9, 700, 5000));
  const property = fc.property(fc.array(dim, { maxLength: 4 }), fc.nat(), fc.nat(), (dims, from, length) => {
    const tensor = {
      dtype: "float64",
      shape: dims.map(([size]) => size),
      strides: dims.map(([, stride]) => stride),
      offset: 3,
      data,
    };
    const all = toNumbers(tensor);
    const expected = all.subarray(from % all.length, (from % all.length) + 1 + (length % all.length));
    expect(readNumbers(viewOfUserTensor(tensor, "x"), from % all.length, expected.length)).toEqual(expected);
  });
  await fc.assert(property);
});

const whole = tensorOf([4, 6], noise);
const half = (rank) => tensorOf([4, 3], (row, column) => noise(row, column + 3 * rank));
const onRanks = (axis, dims, valueOn, ranks = [0, 1]) =>
  ranks.map((rank) => ({ name: "x", value: valueOn(rank), dims, rank, axes: { [axis]: [rank, 2] } }));
const against = (dumps, options, framework) =>
  compareDumps(
    writeDumps([
      { name: "ok", value: whole },
      { name: "x", value: whole },
    ]),
    writeDumps([{ name: "ok", value: whole }, ...dumps], framework),
    options,
  );

test.each([
  ["a lone shard", onRanks("tp", "t h[tp:partial]", () => whole, [0]), "errored", 1],
  ["a lone copy", onRanks("tp", "t h # tp:replicated", () => whole, [0]), "passed", 1],
  ["ranks without dims", onRanks("tp", undefined, half), "skipped", 1],
  ["an undeclared axis", onRanks("tp", "t h", half), "errored", 1],
  [
    "copies that differ",
    onRanks("tp", "t h # tp:replicated", (rank) => tensorOf([4, 6], (...at) => noise(...at) + rank * 1e-5)),
    "failed",
    1,
  ],
  ["pipeline copies", onRanks("pp", "t h # pp:replicated", () => whole), "passed", 0],
  [
    "attention CP",
    onRanks("attn_cp", "t[attn_cp] h", (rank) => tensorOf([2, 6], (row, column) => noise(row + 2 * rank, column))),
    "passed",
    0,
  ],
  ["an idle DP rank", onRanks("dp", "t h", (rank) => (rank ? whole : tensorOf([0, 6], noise))), "passed", 0],
  ["two busy DP ranks", onRanks("dp", "t h", () => whole), "errored", 1],
])("%s", async (_, dumps, status, exitCode) => {
  expect(await against(dumps)).toMatchObject({ exitCode, tensors: [{ status: "passed" }, { status }] });
});

test("vLLM's parallel info is read", async () => {
  expect((await against(onRanks("tp", "t h[tp]", half), {}, "vllm")).summary.passed).toBe(2);
});

test.each([
  ["dim0 dim1[tp]", "values", onRanks("tp", undefined, half)],
  ["dim0 dim1 # tp:replicated", "values", onRanks("tp", undefined, () => whole)],
  [
    "dim0 dim1[tp:partial]",
    "values",
    onRanks("tp", undefined, (rank) => tensorOf([4, 6], (...at) => noise(...at) * (rank ? 3 : -2))),
  ],
  [
    "s[cp:zigzag] dim1",
    "values",
    onRanks("cp", undefined, (rank) => tensorOf([2, 6], (row, column) => noise(row ? 3 - rank : rank, column))),
  ],
  ["dim0 dim1[tp]", "shapes", onRanks("tp", undefined, (rank) => tensorOf([4, 3], (...at) => noise(...at, rank + 5)))],
])("%s is inferred, by %s", async (target, fit, dumps) => {
  expect((await against(dumps, { inferDims: true })).tensors[1].inferred).toEqual({ target, fit });
});

test("inference says when no layout fits, and when several do", async () => {
  const none = await against(
    onRanks("tp", undefined, () => vector([1])),
    { inferDims: true },
  );
  expect(none.warnings).toMatchObject([
    { code: "ranks_not_joined", message: expect.stringContaining("No layout fits") },
  ]);
  const zeros = vector([0, 0]);
  const several = await compareDumps(
    writeDumps([{ name: "x", value: zeros }]),
    writeDumps(onRanks("tp", undefined, () => zeros)),
    { inferDims: true },
  );
  expect(several.warnings.map(({ code }) => code)).toContain("dims_ambiguous");
});
