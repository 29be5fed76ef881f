import { cpSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { driftFaults } from "../src/analyse/rank-drift.ts";
import { checkRun, encodeRun, pruneRun, readStep, runCheckSchema } from "../src/index.ts";
import { bytes, fixture, floats, image, itemsOf, newRun, recordedRun } from "./tensors.ts";

const STEPS = [0, 10, 20, 30, 40];
const SHAPE = [2, 12, 12, 3];
const healthy = (step, rank) => ({
  loss: 2 / (1 + step) + 0.002 * Math.sin(7 * rank + step),
  samples: image(bytes(SHAPE, 1 + step + rank)),
  weights: bytes([4]),
});

/** What the check finds when rank 1, from step 20, saves `faulty` instead. */
async function findingsWith(faulty, options) {
  const run = await recordedRun(STEPS, 3, (step, rank) => {
    const fault = rank === 1 && step >= 20 ? faulty(step) : {};
    return fault && { ...healthy(step, rank), ...fault };
  });
  return runCheckSchema
    .parse(await checkRun(run, options))
    .findings.map(({ kind, key, firstStep, ranks }) => [kind, key, firstStep, ranks]);
}

const nearlyTheSameTwice = () => {
  const { data } = bytes([12, 12, 3]);
  return { dtype: "uint8", shape: SHAPE, data: Uint8Array.from([...data, ...data.map((byte) => byte ^ 1)]) };
};
const darkened = (tensor) => ({ ...tensor, data: tensor.data.map((byte) => byte / 4) });

test.each([
  ["nothing", () => ({}), []],
  ["a NaN loss", () => ({ loss: Number.NaN }), [["non_finite", "loss", 20, [1]]]],
  ["the text NaN", () => ({ prompt: "NaN" }), []],
  ["Inf in an array", () => ({ weights: floats([4], () => Infinity) }), [["non_finite", "weights", 20, [1]]]],
  [
    "grey pictures",
    () => ({ samples: image(floats(SHAPE, (index) => 0.5 + (index % 2) / 255)) }),
    [["blank", "samples", 20, [1]]],
  ],
  ["an empty mask", () => ({ mask: image({ dtype: "bool", shape: [5, 5], data: new Uint8Array(25) }) }), []],
  ["one picture twice", () => ({ samples: image(nearlyTheSameTwice()) }), [["collapsed", "samples", 20, [1]]]],
  ["rank 2's seed", (step) => ({ samples: healthy(step, 2).samples }), [["identical_ranks", "samples", 20, [1, 2]]]],
  ["a loss that stays high", () => ({ loss: 0.5 }), [["rank_drift", "loss", 20, [1]]]],
  ["one spike of the loss", (step) => (step === 20 ? { loss: 9 } : {}), []],
  [
    "darker pictures",
    (step) => ({ samples: image(darkened(bytes(SHAPE, 99 + step))) }),
    [["rank_drift", "samples", 20, [1]]],
  ],
  ["no record", () => undefined, [["silent_rank", null, 20, [1]]]],
])("with %s on one rank, the check finds %j", async (_, faulty, expected) => {
  expect(await findingsWith(faulty)).toEqual(expected);
});

test("keys and kinds can be left out", async () => {
  const faulty = (step) => ({ loss: Number.NaN, samples: healthy(step, 2).samples });
  expect(await findingsWith(faulty, { ignoreKeys: ["samples"], skip: ["non_finite"] })).toEqual([]);
});

test("what only rank 0 saves silences nobody, but a rank that never saved is silent", async () => {
  const extraSteps = await recordedRun([0, 5, 10], 2, (step, rank) =>
    step === 5 ? (rank ? undefined : { lr: 1 }) : healthy(step, rank),
  );
  expect((await checkRun(extraSteps)).findings).toEqual([]);
  expect((await checkRun(await recordedRun([0], 2, healthy, { worldSize: 3 }))).findings).toMatchObject([
    { kind: "silent_rank", ranks: [2] },
  ]);
});

test.each([
  [3, 10],
  [4, 200],
  [16, 1000],
])("skewed noise on %i ranks over %i steps is rarely taken for drift", (rankCount, steps) => {
  let state = 1;
  const random = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  const ranks = [...new Array(rankCount).keys()];
  const loss = () => Math.exp(0.3 * Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random()));
  const newDigests = () =>
    Array.from({ length: steps }, (_, step) => ({
      step,
      measures: new Map([["loss", { key: "loss", source: "number", ranks, values: ranks.map(loss) }]]),
    }));
  expect(
    Array.from({ length: 100 }, newDigests).filter((digests) => driftFaults(digests).length > 0).length,
  ).toBeLessThanOrEqual(1);
});

test("a damaged record is named, and the rest is checked", async () => {
  const run = await recordedRun([0], 1, healthy);
  writeFileSync(join(run, "train/step-0/rank-7.abc.json"), "{");
  expect((await checkRun(run)).warnings).toEqual([
    { code: "unreadable_record", message: expect.stringContaining("rank-7.abc.json: not valid JSON") },
  ]);
});

test("raw tensors of format version 1 are checked without a change, and then encoded and removed", async () => {
  const run = newRun();
  cpSync(fixture("run-version-1"), run, { recursive: true });
  const before = readdirSync(run, { recursive: true });
  expect((await checkRun(run)).findings).toMatchObject([{ kind: "non_finite", phase: "train", key: "samples" }]);
  expect(readdirSync(run, { recursive: true })).toEqual(before);

  expect(await encodeRun(run)).toMatchObject({ steps: 1, failed: 0 });
  expect(readdirSync(join(run, "train/step-0")).filter((name) => /raw|pending/.test(name))).toEqual([]);
  expect(itemsOf(await readStep(run, 0), "samples")).toMatchObject([{ label: "a fox", width: 6, height: 5, nan: 1 }]);
});

test("pruning says first what would go, and deletes only when told to", async () => {
  const run = await recordedRun([0, 10, 20, 30, 40, 50, 60, 70], 1, healthy);
  writeFileSync(join(run, "train/step-last.json"), '{"step":10}');
  const rules = { keepLast: 2, keepEvery: 40 };
  const plan = await pruneRun(run, rules);
  expect([
    plan.steps.filter(({ keep }) => !keep).map(({ step }) => step),
    plan.steps[0].bytes > 500,
    readdirSync(join(run, "train")).length,
  ]).toEqual([[20, 30, 50], true, 9]);
  await expect(pruneRun(run, { apply: true })).rejects.toMatchObject({ code: "invalid_option" });
  await pruneRun(run, { ...rules, apply: true });
  expect(readdirSync(join(run, "train"))).toEqual([
    "step-0",
    "step-10",
    "step-40",
    "step-60",
    "step-70",
    "step-last.json",
  ]);
});
