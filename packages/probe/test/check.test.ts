import { cpSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { checkRun, encodeRun, formatResult, openRecorder, pruneRun, readStep, runCheckSchema } from "../src/index.ts";
import { bytes, fixture, floats, image, itemsOf, newRun, pendingRun, ramp, recordedRun } from "./tensors.ts";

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

const outline = ({ findings }) => findings.map(({ kind, key, firstStep, ranks }) => [kind, key, firstStep, ranks]);
const noise = (seed, scale, offset = 0) =>
  floats(SHAPE, (index) => offset + (scale * bytes([1], seed + index / 7).data[0]) / 255);

test.each([
  ["near 10,000", 2e4, -1e4, [["out_of_range", "x", 2, [0]]]],
  ["as bytes", 255, 0, [["out_of_range", "x", 2, [0]]]],
  ["a little past the range", 1.3, -0.05, []],
])("pictures with values %s are judged alike, raw and encoded", async (_, scale, offset, expected) => {
  const run = pendingRun([0, 1, 2, 3].map((step) => ({ x: step < 2 ? noise(step, 1) : noise(step, scale, offset) })));
  const raw = await checkRun(run);
  expect([outline(raw).slice(0, 1), raw.gaps]).toEqual([expected, []]);
  await encodeRun(run);
  expect(await checkRun(run)).toEqual(raw);
});

test("NaN is found in a tensor that cannot be shown, and without it the answer is undecided", async () => {
  expect(outline(await checkRun(pendingRun([{ x: floats([5, 5], (index) => (index ? 99 : Number.NaN)) }])))).toEqual([
    ["non_finite", "x", 0, [0]],
  ]);
  expect(await checkRun(pendingRun([{ x: ramp(-9, 9), y: ramp(0, 1) }]))).toMatchObject({
    status: "undecided",
    summary:
      "Undecided: nothing was found in 1 picture of 1 save (step 0) on 1 rank. Not checked: 1 tensor that could not be shown.",
  });
});

test("every number of a wide dict is checked, and its noise is no drift", async () => {
  const norms = (step, rank, high) =>
    Object.fromEntries(
      Array.from({ length: 700 }, (_, layer) => [
        `layer${layer}`,
        layer === high && rank === 2 ? 9 : 1 + bytes([1], step + 10 * rank + 100 * layer + 1).data[0] / 1000,
      ]),
    );
  const checked = async (high) =>
    checkRun(await recordedRun([0, 1, 2], 4, (step, rank) => ({ norms: norms(step, rank, high) })));
  expect((await checked(650)).findings).toMatchObject([
    { kind: "rank_drift", ranks: [2], message: expect.stringContaining('"norms/layer650" is 9') },
  ]);
  expect(await checked()).toMatchObject({ status: "healthy", checked: { numbers: 8400 } });
});

test("a flat picture in a save that was repeated is told", async () => {
  const run = await recordedRun([0], 1, () => ({ x: image(floats([5, 5], () => 0)) }));
  await setTimeout(2);
  await (await openRecorder(run)).save(0, { x: image(ramp(0, 1)) });
  expect((await checkRun(run)).warnings).toEqual([
    {
      code: "earlier_save",
      message: '"x" is one flat colour on rank 0 in a save that was repeated, first at train step 0.',
    },
  ]);
});

test("an all-clear says what was checked, and a trainer's own folder is no step", async () => {
  const run = await recordedRun([0, 10], 3, healthy);
  mkdirSync(join(run, "train/checkpoint-500"));
  expect(formatResult(await checkRun(run, { ignoreKeys: ["typo"] }))).toBe(
    "Nothing is wrong in 2 saves (steps 0 to 10) on 3 ranks. Checked 6 numbers, 6 arrays and 12 pictures for non_finite, blank, collapsed, " +
      "identical_ranks, rank_drift, silent_rank and out_of_range. So few saves are little to go on: " +
      'a slow or moderate change, or one between saves, would not show.\nWarning: The run has no key "typo" to ignore.',
  );
});

test.each([
  ["a damaged record", /^rank-1.*json$/, (path) => writeFileSync(path, "{"), "1 unreadable record"],
  ["missing pictures", /^rank-1.*png$/, rmSync, "2 missing media files"],
])("with %s, finding nothing is undecided", async (_, pattern, harm, gap) => {
  const run = await recordedRun([0, 10], 2, healthy);
  const folder = join(run, "train/step-10");
  for (const name of readdirSync(folder).filter((one) => pattern.test(one))) harm(join(folder, name));
  const { status, findings, summary } = await checkRun(run);
  expect([status, findings, summary.split("Not checked: ")[1]]).toEqual(["undecided", [], `${gap}.`]);
});

test.each([
  [{ prompt: "text" }, {}],
  [{ loss: 1 }, { ignoreKeys: ["loss"] }],
  [{ loss: 1 }, { skip: ["non_finite"] }],
])("%j with %j checks nothing, and is undecided", async (values, options) => {
  expect(await checkRun(await recordedRun([0], 1, () => values), options)).toMatchObject({
    status: "undecided",
    summary: "Undecided: nothing was checked in 1 save (step 0) on 1 rank.",
  });
});

test("a rank that saves a second after the others is not silent", async () => {
  const run = await recordedRun([0], 2, healthy, { worldSize: 3 });
  const checking = checkRun(run);
  await setTimeout(1000);
  await (await openRecorder(run, { rank: 2 })).save(0, healthy(0, 2));
  expect(await checking).toMatchObject({ status: "healthy", ranks: [0, 1, 2] });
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
