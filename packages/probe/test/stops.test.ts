import { expect, test } from "vitest";
import { checkRun, openRecorder } from "../src/index.ts";
import { checkCurves } from "./curves.ts";
import { newRun } from "./tensors.ts";

const layers = (names, noise) => Object.fromEntries([...names].map((name) => [name, noise(0.1)]));
const checkLayers = (namesAt, ranks = 1) =>
  checkCurves(600, (step, noise, rank) => ({ layer_grad_norm: layers(namesAt(step, rank), noise) }), {
    interval: 50,
    ranks,
  });

test.each([
  ["for good", (step) => (step < 200 ? "abc" : "ac"), 200, null],
  ["after its first save", (step) => (step < 50 ? "abc" : "ac"), 50, null],
  ["at the last save", (step) => (step < 550 ? "abc" : "ac"), 550, null],
  ["for a while", (step) => (step < 200 || step >= 400 ? "abc" : "ac"), 200, 400],
])("a watched layer that stops %s is frozen", async (_, namesAt, firstStep, recoveredAt) => {
  expect(await checkLayers(namesAt)).toMatchObject({
    findings: [{ kind: "frozen", layer: "b", firstStep, recoveredAt }],
    gaps: [],
    warnings: [],
  });
});

test.each([
  ["is unfrozen later", (step) => (step < 200 ? "ac" : "abc"), 1],
  ["takes turns with another", (step) => (step % 150 ? "a" : "b"), 1],
  ["lives on one rank", (_, rank) => "ab"[rank], 2],
])("a layer that %s is sound", async (_, namesAt, ranks) => {
  expect(await checkLayers(namesAt, ranks)).toMatchObject({ status: "healthy", warnings: [] });
});

test.each([
  ["loss", "undecided"],
  ["grad_norm/fc2", "undecided"],
  ["distill_loss", "healthy"],
  ["tokens", "healthy"],
])("%s, once it is no longer saved, is named, and the run is %s", async (key, status) => {
  const values = (step, noise) => ({ other: 1, ...(step < 200 && { [key]: noise(0.05) }) });
  const check = await checkCurves(600, values, { interval: 50 });
  expect([check.status, check.warnings]).toEqual([
    status,
    [{ code: "stopped_key", message: expect.stringContaining(`"${key}" is not saved after step 150`) }],
  ]);
});

test("a number that leaves its dict is named", async () => {
  const values = (step, noise) => ({ weight_norm: layers(step < 20 ? "ab" : "a", noise) });
  expect((await checkCurves(40, values)).summary).toContain('Not checked: "weight_norm/b" after step 19.');
});

test.each([
  ["at every hundredth step", (step) => step % 100 === 0],
  ["at powers of two", (step) => Number.isInteger(Math.log2(step))],
  ["on an event", (step) => [1, 2, 3, 4, 40].includes(step)],
])("a key that is saved %s has not stopped", async (_, isSaved) => {
  const check = await checkCurves(500, (step, noise) => ({ other: 1, ...(isSaved(step) && { loss: noise(0.01) }) }));
  expect(check).toMatchObject({ status: "healthy", warnings: [] });
});

test("nor has one whose step is the epoch", async () => {
  const run = newRun();
  const recorder = await openRecorder(run);
  for (let epoch = 0; epoch < 4; epoch++) {
    for (let step = 0; step < 5; step++) await recorder.save(100 + 5 * epoch + step, { other: 1 });
    await recorder.save(epoch, { loss: 1 / (1 + epoch) });
  }
  expect(await checkRun(run)).toMatchObject({ status: "healthy", warnings: [] });
});
