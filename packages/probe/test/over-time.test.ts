import { expect, test } from "vitest";
import { checkRun, formatResult, openRecorder } from "../src/index.ts";
import { checkCurves } from "./curves.ts";
import { bytes, floats, image, newRun, recordedRun } from "./tensors.ts";

const outline = ({ findings }) =>
  findings.map(({ kind, key, firstStep, recoveredAt }) => [kind, key, firstStep, recoveredAt]);
const falling = (step) => 0.4 + 3 * Math.exp(-step / 60);
const cosine = (share) => (1 + Math.cos(Math.PI * share)) / 2;

test.each([
  [
    "a diffusion model's noisy loss",
    (step, noise) => ({ loss: (0.05 + Math.exp(-step / 50)) * noise(1), grad_norm: noise(0.8) }),
  ],
  [
    "a loss that all but vanishes",
    (step, noise) => ({ loss: 2 * Math.exp(-step / 60) * noise(0.5), grad_norm: Math.exp(-step / 60) * noise(0.5) }),
  ],
  [
    "rare hard batches",
    (step, noise) => ({ loss: (0.02 + 2 * Math.exp(-step / 40)) * noise(0.3) + (noise(1) > 10 ? 0.3 : 0) }),
  ],
  [
    "warm restarts, with the rate",
    (step, noise) => ({
      lr: cosine((step % 400) / 400),
      loss: (0.05 + 2 * Math.exp(-step / 30) + 0.9 * cosine((step % 400) / 400)) * noise(0.05),
    }),
  ],
  [
    "warm restarts, without it",
    (step, noise) => ({ loss: (0.1 + 2 * Math.exp(-step / 30) + 0.5 * cosine((step % 220) / 220)) * noise(0.05) }),
  ],
  [
    "a short batch at each epoch's edge",
    (step, noise) => ({ loss: falling(step) * noise(0.03) * (step % 100 === 99 ? 3 : 1) }),
  ],
  [
    "a summed loss with a short batch",
    (step, noise) => ({ loss: falling(step) * noise(0.03) * (step % 100 === 99 ? 0.1 : 1) }),
  ],
  [
    "a run that ends soon after its second restart",
    (step, noise) => ({ loss: (0.2 + 2 * Math.exp(-step / 30) + 0.6 * cosine((step % 470) / 470)) * noise(0.05) }),
  ],
  [
    "an error rate over eight samples",
    (step, noise) => ({ error: Math.round(8 * Math.max(0.1, 1 - step / 9) * noise(0.6)) / 8 }),
  ],
  [
    "a GAN",
    (step, noise) => ({
      d_loss: (0.7 + 0.6 * Math.sin(step / 30)) * noise(0.4),
      g_loss: (0.7 + step / 100) * noise(0.4),
      critic_loss: Math.log(noise(3)),
    }),
  ],
  [
    "reinforcement learning",
    (step, noise) => ({
      reward: step * noise(0.5) - 50,
      loss: (Math.exp(-step / 10) + (step / 100) ** 2) * noise(0.4),
      grad_norm: (1 + step) * noise(1),
    }),
  ],
  [
    "a VAE's terms",
    (step, noise) => ({
      kl_loss: 30 * (1 - Math.exp(-step / 80)) + 0.01,
      commit_loss: 0.01 + (step / 500) * noise(0.1),
    }),
  ],
  [
    "a likelihood that turns negative",
    (step, noise) => ({ loss: 5 * Math.exp(-step / 100) - 3 + Math.log(noise(0.1)) }),
  ],
  ["overfitting", (step, noise) => ({ val_loss: (falling(step) + step / 400) * noise(0.02) })],
  [
    "accuracy that saturates, and clipped gradients",
    (step, noise) => ({
      accuracy: Math.min(1, (step / 200) * noise(0.1)),
      grad_norm: Math.min(1, (step / 50) * noise(0.2)),
    }),
  ],
  [
    "settings and counters",
    (step) => ({
      lr: 3e-4 * cosine(step / 999),
      batch: 32,
      tokens: 4096 * step,
      loss_scale: 2 ** (step >> 6),
      best_loss: step < 99 ? Infinity : 1,
      loss_weight: Math.min(1, step / 70),
    }),
  ],
  [
    "a loss that is renewed once an epoch",
    (step) => ({
      val_loss: falling(step - (step % 50)),
      weight_norm: Number((50 - 9 * Math.exp(-step / 40)).toFixed(3)),
    }),
  ],
  [
    "an expert that is often idle",
    (step, noise) => ({ grad_norm: { expert: noise(1) > 1.5 ? noise(0.3) : 0, new: 1e-8 * (1 + step) ** 2 } }),
  ],
  [
    "a loss scaler",
    (step, noise) => ({
      loss: falling(step) * noise(0.05),
      grad_norm: step < 12 || step % 300 === 0 ? Infinity : noise(0.2),
    }),
  ],
])("%s: all is well", async (_, values) => {
  for (const seed of [1, 2, 3]) {
    const check = await checkCurves(1000, values, { seed });
    expect([check.findings.map(({ message }) => message), check.status]).toEqual([[], "healthy"]);
  }
});

test.each([
  [
    "a loss that jumps",
    (step) => ({ loss: step < 300 ? falling(step) : 9 + Math.sin(step) }),
    ["divergence", "loss", 300, null],
  ],
  [
    "a loss that doubles for good",
    (step, noise) => ({ loss: falling(step) * noise(0.05) * (step < 300 ? 1 : 2.2) }),
    ["divergence", "loss", 300, null],
  ],
  [
    "a spike",
    (step, noise) => ({ loss: falling(step) * noise(0.05) * (step >= 300 && step < 303 ? 5 : 1) }),
    ["spike", "loss", 300, 303],
  ],
  [
    "accuracy that collapses",
    (step, noise) => ({ acc: (step < 300 ? 1 - falling(step) / 4 : 0.1) * noise(0.02) }),
    ["divergence", "acc", 300, null],
  ],
  [
    "a negative loss that jumps",
    (step, noise) => ({ nll: (step < 300 ? falling(step) - 3 : 50) * noise(0.02) }),
    ["divergence", "nll", 300, null],
  ],
  [
    "a gradient that quadruples at each step",
    (step, noise) => ({ grad_norm: noise(0.1) * 4 ** Math.min(20, Math.max(0, step - 299)) }),
    ["exploding", "grad_norm", 300, null],
  ],
  [
    "a gradient that dies",
    (step, noise) => ({ "grad/fc": step < 300 ? noise(0.3) : 0 }),
    ["vanishing", "grad/fc", 300, null],
  ],
  [
    "a small gradient that leaps",
    (step, noise) => ({ grad_norm: noise(0.2) * (step < 300 ? 1e-3 : 0.3) }),
    ["exploding", "grad_norm", 300, null],
  ],
  [
    "weights that stop",
    (step) => ({ weight_norm: 5 + Math.log(1 + Math.min(step, 299)) }),
    ["frozen", "weight_norm", 300, null],
  ],
  [
    "updates that pause",
    (step, noise) => ({ update_norm: step >= 300 && step < 350 ? 0 : noise(0.1) }),
    ["frozen", "update_norm", 300, 350],
  ],
  [
    "gradients that stay Inf",
    (step, noise) => ({ grad_norm: step < 300 ? noise(0.1) : Infinity }),
    ["non_finite", "grad_norm", 300, null],
  ],
])("%s is found", async (_, values, expected) => {
  expect(outline(await checkCurves(500, values))).toEqual([expected]);
});

test("a slow rise is found where it leaves the noise", async () => {
  const { findings } = await checkCurves(600, (step, noise) => ({
    loss: falling(step) * noise(0.05) * 1.02 ** Math.max(0, step - 300),
  }));
  expect(findings).toMatchObject([{ kind: "divergence", firstStep: expect.closeTo(320, -1.5) }]);
});

test.each([1, 10])("a loss that triples under noise of 30% is found, saved every %i steps", async (interval) => {
  for (let seed = 1; seed <= 10; seed++) {
    const values = (step, noise) => ({ loss: falling(step) * noise(0.3) * (step < 600 ? 1 : 3) });
    const { findings } = await checkCurves(1000, values, { seed, interval });
    expect(findings).toMatchObject([{ kind: "divergence", firstStep: expect.closeTo(600, -1.8) }]);
  }
});

test("a blip at the step where another layer froze is not its earliest sign", async () => {
  const values = (step, noise) => ({
    layer_update_norm: { a: step < 120 ? noise(0.1) : 0, b: noise(0.1) },
    layer_grad_norm: { a: noise(0.1), b: noise(0.1) * (step === 120 ? 8 : 1) },
  });
  const { findings } = await checkCurves(200, values);
  expect(findings).toMatchObject([{ kind: "frozen", earliestSign: { step: 120, layer: "a" } }]);
});

test("the earliest sign is the key, layer and rank that moved first", async () => {
  const values = (step, noise, rank) => ({
    loss: (step < 200 ? falling(step) : 20) * noise(0.05),
    grad_norm: { a: noise(0.1), b: noise(0.1) * (step >= 198 && step <= 200 && rank === 1 ? 8 : 1) },
  });
  const check = await checkCurves(300, values, { ranks: 2 });
  expect(check.findings).toMatchObject([
    {
      kind: "divergence",
      firstStep: 200,
      recovered: false,
      earliestSign: { step: 198, key: "grad_norm", layer: "b", rank: 1 },
    },
  ]);
  expect(formatResult(check)).toContain('Its earliest sign is at step 198: "grad_norm/b" grows');
});

test("replicas whose weights part are found, however slightly", async () => {
  const values = (step, _, rank) => ({ weight_norm: { fc: 5 + step / 7 + (step >= 20 && rank === 1 ? 0.01 : 0) } });
  expect(outline(await checkCurves(40, values, { ranks: 2 }))).toEqual([["rank_drift", "weight_norm", 20, null]]);
});

test.each([
  [3, 10],
  [4, 200],
  [16, 300],
])("skewed noise on %i ranks over %i steps is rarely taken for drift", async (ranks, steps) => {
  const found = await checkCurves(
    steps,
    (_, noise) => Object.fromEntries(Array.from({ length: 100 }, (__, nth) => [`x${nth}`, noise(0.3)])),
    { ranks },
  );
  expect(found.findings.length).toBeLessThanOrEqual(1);
});

const batchOf = (seeds) => image(seeds.map((seed) => bytes([12, 12, 3], seed)));
const grey = image(floats([2, 12, 12, 3], () => 0.5));
const STEPS = [0, 1, 2, 3, 4, 5, 6];

test.each([
  ["grey before training", (step) => (step < 2 ? grey : batchOf([step, 9 + step])), []],
  [
    "masks of one class for a while, early on",
    (step) =>
      image(
        floats([8, 8], (index) => (step === 2 ? 0 : (index + step) % 3)),
        { classes: true },
      ),
    [],
  ],
  ["grey throughout", () => grey, [["blank", "x", 0, null]]],
  ["a fixed reference", () => batchOf([1, 2]), []],
  ["the same from some step on", (step) => batchOf([Math.min(step, 3), 9]), [["frozen", "x", 4, null]]],
  [
    "down to two modes",
    (step) => batchOf(STEPS.map((nth) => 10 * step + (step < 3 ? nth : nth % 2))),
    [["collapsed", "x", 3, null]],
  ],
  ["two prompts from the start", (step) => batchOf(STEPS.map((nth) => 10 * step + (nth % 2))), []],
  ["masked with -Inf", (step) => floats([4], (index) => (index ? step : -Infinity)), []],
])("tensors that are %s", async (_, value, expected) => {
  expect(outline(await checkRun(await recordedRun(STEPS, 1, (step) => ({ x: value(step) }))))).toEqual(expected);
});

test("a NaN between saves is kept, and silences no other rank", async () => {
  const run = newRun();
  for (const rank of [0, 1]) {
    const recorder = await openRecorder(run, { rank, worldSize: 2, interval: 10 });
    for (let step = 0; step <= 20; step++) {
      recorder.register({ loss: rank === 1 && step === 13 ? Number.NaN : 1 });
      await recorder.endStep(step);
    }
  }
  expect(await checkRun(run)).toMatchObject({
    findings: [{ kind: "non_finite", firstStep: 13, ranks: [1], recoveredAt: 14 }],
    gaps: [],
  });
});

test("after a rollback the abandoned steps are kept apart, with their pictures and the ranks that left", async () => {
  const run = newRun();
  for (const [steps, ranks] of [
    [
      [0, 1, 2, 3, 4, 5],
      [0, 1],
    ],
    [[2, 3], [0]],
  ]) {
    const recorders = await Promise.all(ranks.map((rank) => openRecorder(run, { rank, worldSize: ranks.length })));
    for (const step of steps) {
      for (const recorder of recorders) await recorder.save(step, { loss: step === 4 ? Number.NaN : 1 });
      if (step === 5) await recorders[0].save(step, { x: grey }, "eval");
    }
  }
  const check = await checkRun(run);
  expect(check).toMatchObject({
    status: "healthy",
    steps: 4,
    abandoned: [{ firstStep: 2, lastStep: 5, findings: [{ firstStep: 4 }, { kind: "blank" }] }],
  });
  expect(check.summary).toContain("Kept apart: 1 abandoned attempt, of which 1 went bad.");
  expect(check.warnings[0].message).toContain("A rollback abandoned what was saved at steps 2 to 5.");
});

test("steps that are merely saved out of order are no rollback", async () => {
  const check = await checkRun(
    await recordedRun([0, 1000, 500], 1, (step) => ({ loss: step === 1000 ? Number.NaN : 1 })),
  );
  expect([outline(check), check.abandoned]).toEqual([[["non_finite", "loss", 1000, null]], []]);
});

test("following waits for the run, sits out what may be normal, and ends at the first finding", async () => {
  const run = newRun();
  const judged = Promise.withResolvers();
  const following = checkRun(run, {
    follow: true,
    onProgress: ({ label }) => label === "Checking" && judged.resolve(),
  });
  const recorder = await openRecorder(run);
  await recorder.save(0, { loss: 1, grad_norm: Infinity, x: grey });
  await judged.promise;
  await recorder.save(1, { loss: 1, grad_norm: 1, x: batchOf([1, 2]) });
  await recorder.save(2, { loss: Number.NaN });
  expect(outline(await following)).toEqual([["non_finite", "loss", 2, null]]);
});

test.each([
  ["once", [5, 6, 12], 1, "recovered at step 7, came back at step 12, and last recovered at step 13"],
  ["for good", [5, 298, 299], 1, "recovered at step 6, came back at step 298, and is still there at the end"],
  [
    "more often than is listed",
    Array.from({ length: 140 }, (_, nth) => 5 + 2 * nth),
    100,
    "recovered at step 6, came back at steps 7, 9, 11 and later, up to step 283, and last recovered at step 284",
  ],
])("a fault that came back %s does not read as one long fault", async (_, bad, listed, text) => {
  const result = await checkCurves(300, (step) => ({ value: bad.includes(step) ? Number.NaN : 1 }));
  expect(result.findings.map(({ relapses }) => relapses.length)).toEqual([listed]);
  expect(formatResult(result)).toContain(`After step 5, non_finite in "value" ${text}.`);
});

test("a fault that passes from layer to layer has come back only after a step at which all were good", async () => {
  const bad = { a: [5, 6, 7, 8], b: [6, 9], c: [15] };
  const { findings } = await checkCurves(20, (step) => ({
    values: Object.fromEntries(Object.entries(bad).map(([name, own]) => [name, own.includes(step) ? Number.NaN : 1])),
  }));
  expect(findings.map(({ relapses }) => relapses)).toEqual([
    [{ goodSince: 10, firstStep: 15, ranks: [0], layer: "c" }],
  ]);
});
