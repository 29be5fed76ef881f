import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { compareDumps, exitCodeFor, formatComparison, formatRecords } from "../../src/index.ts";
import { noise, tensorOf, vector, writeDumps } from "../write-dumps.ts";

const firstLines = (comparison) => formatComparison(comparison).split("\n\n")[0];
const weight = (seed) => tensorOf([4, 4], (...at) => noise(seed, ...at));

describe("a checkpoint", () => {
  const model = { "embed.weight": weight(0), "layers.0.weight": weight(1), "layers.1.weight": weight(2) };
  const { "layers.1.weight": _, ...short } = model;

  test.each([
    [model, short, "baseline"],
    [short, model, "target"],
  ])("that lacks a layer differs, unless that is allowed", async (baseline, target, side) => {
    const comparison = await compareDumps(baseline, target);
    expect([comparison.verdict, comparison.exitCode, exitCodeFor(comparison.tensors)]).toEqual(["differ", 1, 1]);
    expect(firstLines(comparison)).toContain(`1 tensor only in the ${side}: layers.1.weight`);
    expect(await compareDumps(baseline, target, { allowSkipped: "layers.1.*" })).toMatchObject({ verdict: "agree" });
  });

  test("may lack a head only if it is tied", async () => {
    const tied = await compareDumps({ ...model, "lm_head.weight": weight(0) }, model);
    expect(tied).toMatchObject({ exitCode: 0, verdict: "agree" });
    expect(firstLines(tied)).toContain("tied to embed.weight");
    expect((await compareDumps({ ...model, "lm_head.weight": weight(9) }, model)).exitCode).toBe(1);
    expect((await compareDumps({ ...model, "layers.2.weight": weight(2) }, model)).exitCode).toBe(1);
  });

  test("under other names is undecided", async () => {
    expect(await compareDumps(model, { w: weight(0) })).toMatchObject({ exitCode: 1, verdict: "undecided" });
  });
});

describe("a massive activation", () => {
  /** The first `wrong` tokens after the massive one are off by half. */
  const hidden = (tokens, wrong, padded = 0) =>
    tensorOf([1, tokens + padded, 8], (_, t, h) =>
      t + h === 0 ? 1e4 : t >= tokens ? 0 : noise(t, h) * (t > 0 && t <= wrong ? 1.5 : 1),
    );

  test("hides no fault in most tokens, whatever their number and padding", () =>
    fc.assert(
      fc.asyncProperty(fc.integer({ min: 3, max: 900 }), fc.nat(), fc.nat(2000), async (tokens, draw, padded) => {
        const wrong = draw % tokens;
        const [result] = (await compareDumps({ x: hidden(tokens, 0, padded) }, { x: hidden(tokens, wrong, padded) }))
          .tensors;
        const most = { count: wrong, of: tokens, medianRelDiff: expect.closeTo(0.25 / 3.25) };
        expect([result.status, result.failingTokens]).toEqual(
          2 * wrong > tokens ? ["failed", most] : ["passed", undefined],
        );
      }),
      { seed: 1, numRuns: 40 },
    ));

  test("is judged by SGLang's rule alone under a threshold, and against the noise of its tokens", async () => {
    const [baseline, target] = [0, 9].map((wrong) =>
      writeDumps([{ name: "x", dims: "b s h", value: hidden(10, wrong) }]),
    );
    const exitCodeWith = async (options) => (await compareDumps(baseline, target, options)).exitCode;
    const options = [
      {},
      { threshold: 1e-3 },
      { judgeTokens: false },
      { threshold: 1e-3, judgeTokens: true },
      { noiseFrom: target },
    ];
    expect(await Promise.all(options.map(exitCodeWith))).toEqual([1, 0, 0, 1, 0]);
    const record = JSON.parse([...formatRecords(await compareDumps(baseline, target))][1]);
    expect(record.diff.passed).toBe(false);
  });
});

test.each([1_000_001, -1])("step %i is compared", async (step) => {
  const run = (value) => writeDumps([0, step].map((at) => ({ name: "x", step: at, value: vector([at ? value : 1]) })));
  expect((await compareDumps(run(1), run(2))).firstDivergent.tags.step).toBe(String(step));
});

test("empty tensors earn no all-clear", async () => {
  expect(await compareDumps({ x: vector([]) }, { x: vector([]) })).toMatchObject({ exitCode: 1, verdict: "undecided" });
});

describe("what went unchecked leaves the runs undecided, and is named first", () => {
  const x = { name: "x", dims: "t", value: vector([1, 2]) };
  const withFile = (place) => {
    const dir = writeDumps([x]);
    place(dir);
    return dir;
  };
  const nest = (dir) => {
    mkdirSync(join(dir, "a"));
    cpSync(writeDumps([x]), join(dir, "a/b"), { recursive: true });
  };

  test.each([
    ["only_in_target", () => writeDumps([x, { ...x, name: "y" }])],
    ["files_ignored", () => withFile((dir) => writeFileSync(join(dir, "adapter_model.bin"), ""))],
    ["files_ignored", () => withFile(nest)],
    ["ranks_missing", () => writeDumps([{ ...x, dims: "t # tp:replicated", axes: { tp: [0, 2] } }])],
    ["tokens_dropped", () => writeDumps([x, { ...x, step: 1 }]), () => ({ preset: "sglang_megatron" })],
    [
      "noise_too_large",
      () => writeDumps([{ ...x, value: vector([2, 1]) }]),
      () => ({ noiseFrom: writeDumps([{ ...x, value: vector([-1, 2]) }]) }),
    ],
  ])("%s", async (code, target, options = () => ({})) => {
    const comparison = await compareDumps(writeDumps([x]), target(), options());
    expect(comparison).toMatchObject({
      verdict: "undecided",
      gaps: [{ code }],
      exitCode: ["only_in_target", "tokens_dropped"].includes(code) ? 0 : 1,
    });
    expect(firstLines(comparison).split("\n")).toEqual([
      expect.stringMatching(/^No verdict/),
      comparison.gaps[0].message,
    ]);
  });
});
