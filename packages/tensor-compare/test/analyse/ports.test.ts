import { expect, test } from "vitest";
import { compareDumps, formatComparison } from "../../src/index.ts";
import { scatter, tensorOf } from "../write-dumps.ts";

const SHAPE = [2, 6, 16];
/** The sum of the tensors that the seeds stand for. */
const state = (...seeds) => tensorOf(SHAPE, (...at) => seeds.reduce((sum, seed) => sum + scatter(seed, ...at), 0));
const upTo = (last) => Array.from({ length: last + 1 }, (_, seed) => seed);
const run = (layer, answer) => Object.fromEntries([...[0, 1, 2].flatMap((n) => Object.entries(layer(n))), answer]);

// Layer n adds tensor n + 1 to the stream.
const reference = run(
  (n) => ({
    [`layers.${n}.norm.input.0`]: state(...upTo(n)),
    [`layers.${n}.norm.output`]: state(10 + n),
    [`layers.${n}.mlp.act.output`]: tensorOf([2, 6, 24], (...at) => scatter(n, ...at)),
    [`layers.${n}.mlp.output`]: state(n + 1),
    [`layers.${n}.output`]: state(...upTo(n + 1)),
  }),
  ["output.logits", state(20)],
);
const engine = (stack, norm, faultFrom = 3) =>
  run(
    (n) => ({
      [`${stack}.${n}.${norm}.input.0`]: state(n),
      ...(n > 0 && { [`${stack}.${n}.${norm}.input.1`]: state(...upTo(n - 1)) }),
      [`${stack}.${n}.${norm}.output.0`]: state(10 + n),
      [`${stack}.${n}.${norm}.output.1`]: state(...upTo(n)),
      [`${stack}.${n}.mlp.output`]: state(n < faultFrom ? n + 1 : 30),
      [`${stack}.${n}.output.0`]: state(n < faultFrom ? n + 1 : 30),
      [`${stack}.${n}.output.1`]: state(...upTo(n)),
    }),
    ["output", state(faultFrom < 3 ? 31 : 20)],
  );

test.each([
  ["layers", "norm"],
  ["blocks", "n1"],
])("a residual beside the state is added, in inputs and outputs, under the names %s and %s", async (...names) => {
  const healthy = await compareDumps(reference, engine(...names));
  expect(healthy).toMatchObject({ verdict: "agree", exitCode: 0, gaps: [] });
  expect(healthy.tensors.find(({ name }) => name === "layers.1.norm.input.0").pairing.join).toBe("sum");
  expect(formatComparison(healthy)).toContain("had no counterpart, inside modules whose outputs agree");
  const map = [...healthy.map, { baseline: "typo", target: "output" }];
  const mapped = await compareDumps(reference, engine(...names), { map });
  expect(mapped.verdict).toBe("agree");
  expect(mapped.warnings.find(({ code }) => code === "map_unused").message).toMatch(/^1 line .* typo with output/);

  const faulty = await compareDumps(reference, engine(...names, 2));
  expect(faulty.firstDivergent.name).toBe("layers.2.mlp.output");
  const sums = ({ map }) => map.filter(({ join }) => join === "sum");
  expect(sums(faulty)).toEqual(sums(healthy));
});

test("what no agreeing output encloses stays a gap", async () => {
  const more = { ...reference, "output.values": tensorOf([5], scatter) };
  expect(await compareDumps(more, engine("blocks", "n1"))).toMatchObject({
    verdict: "undecided",
    gaps: [{ message: "1 tensor only in the baseline: output.values." }],
  });
});

test("projections fused in the wrong order are found out, whatever the fused one is called", async () => {
  const apart = {
    "x.output": state(0),
    "mlp.gate_proj.output": state(1),
    "mlp.up_proj.output": state(2),
    output: state(3),
  };
  const both = tensorOf([2, 6, 32], (b, s, c) => scatter(c < 16 ? 2 : 1, b, s, c % 16));
  const fused = { "x.output": state(0), "ff.grow.output": both, output: state(4) };
  expect((await compareDumps(apart, fused)).firstDivergent).toMatchObject({
    name: "mlp.gate_proj.output",
    diagnosis: { kind: "other_tensor" },
  });
});

test("an inner gradient is covered by a later one that agrees, but a parameter's is not", async () => {
  const backward = (inner) => ({ ...inner, "grad__embed.output": state(40) });
  const compare = (name) =>
    compareDumps({ ...reference, ...backward({ [name]: state(41) }) }, { ...engine("blocks", "n1"), ...backward({}) });
  expect((await compare("grad__layers.0.mlp.act.output")).verdict).toBe("agree");
  expect((await compare("grad__param__layers.0.mlp.act.weight")).verdict).toBe("undecided");
});

test("Conv1D's weights are read as Linear's, so a square one that was not transposed fails", async () => {
  const weights = (turnsFused, turnsSquare) => ({
    "attn.c_attn.weight": turnsFused ? tensorOf([24, 8], (a, b) => scatter(b, a)) : tensorOf([8, 24], scatter),
    "attn.c_proj.weight": tensorOf([8, 8], (a, b) => (turnsSquare ? scatter(b, a) : scatter(a, b))),
  });
  expect((await compareDumps(weights(false, false), weights(true, true))).verdict).toBe("agree");
  expect((await compareDumps(weights(false, false), weights(true, false))).firstDivergent).toMatchObject({
    name: "attn.c_proj.weight",
    diagnosis: { kind: "transposed" },
  });
});
