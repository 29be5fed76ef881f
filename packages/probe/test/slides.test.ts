import { expect, test } from "vitest";
import { checkRun } from "../src/index.ts";
import { checkCurves, seededNormal } from "./curves.ts";
import { floats, image, recordedRun } from "./tensors.ts";

const outline = ({ status, findings }) => [status, ...findings.flatMap(({ kind, firstStep }) => [kind, firstStep])];
const climb = (factor, step) => 0.37 * Math.min(factor, 1 + step);
const falling = (step) => 0.1 + Math.exp(-step / 60);

test.each([
  ["300-fold while the loss stays", 300, 0.3, () => 1.4, ["fault", "exploding", 50]],
  ["30-fold and steady while the loss stays", 30, 0.01, () => 1.4, ["fault", "exploding", 50]],
  ["50-fold and noisy while the loss stays", 50, 0.3, () => 1.4, ["undecided"]],
  ["300-fold while the loss falls", 300, 0.3, falling, ["undecided"]],
  ["300-fold with no loss to go by", 300, 0.3, undefined, ["undecided"]],
  ["30-fold and noisy while the loss falls", 30, 0.3, falling, ["healthy"]],
  ["fivefold", 5, 0.01, () => 1.4, ["healthy"]],
])("a gradient that climbs from the first step, %s", async (_, factor, sigma, loss, expected) => {
  const values = (step, noise) => ({
    grad_norm: climb(factor, step) * noise(sigma),
    ...(loss && { loss: loss(step) * noise(0.05) }),
  });
  expect(outline(await checkCurves(600, values, { interval: 50 }))).toEqual(expected);
});

test("one that is saved at every step is dated to its first steps", async () => {
  const values = (step, noise) => ({ grad_norm: climb(300, step) * noise(0.01), loss: noise(0.05) });
  expect(outline(await checkCurves(600, values))).toEqual(["fault", "exploding", 1]);
});

test("a layer that catches up with the others, and a counter of gradient steps, are sound", async () => {
  const values = (step, noise) => ({
    loss: noise(0.05),
    grad_norm: { head: 2 * noise(0.1), behind_zeros: climb(500, step) / 100 },
    gradient_steps: 1 + step,
  });
  expect(outline(await checkCurves(600, values))).toEqual(["healthy"]);
});

/** Four pictures that share one pattern, and differ by `variety`. */
function batch(step, { variety = 1, contrast = 1 }) {
  const normal = seededNormal(step + 1);
  const value = (index) => 0.5 + 0.12 * contrast * (Math.sin(index % 144) + variety * normal());
  return image(floats([4, 12, 12, 1], (index) => Math.max(0, Math.min(1, value(index)))));
}

test.each([
  ["variety", [1, 1, 1, 1, 0.2, 0.12, 0.1, 0.08, 0.02, 0.02], ["fault", "collapsed", 4]],
  ["variety", [1, 1, 1, 1, 1, 0.02, 0.02], ["fault", "collapsed", 5]],
  ["variety", [1, 1, 1, 1, 0.2, 0.12, 0.1, 0.08], ["fault", "collapsed", 4]],
  ["variety", [3, 3, 3, 0.15, 0.15, 0.15], ["undecided"]],
  ["variety", [1, 1, 1, 0.2, 0.2, 1, 1, 0.02], ["fault", "collapsed", 7]],
  ["variety", [3, 3, 3, ...Array(8).fill(0.3), 0.02], ["fault", "collapsed", 11]],
  ["variety", [3, 0.1, 0.1, 0.1, 0.1, 0.1], ["healthy"]],
  ["contrast", [1, 1, 1, 0.3, 0.1, 0.01, 0.01], ["fault", "blank", 3]],
])("pictures whose %s goes %j", async (figure, values, expected) => {
  const run = await recordedRun([...values.keys()], 1, (step) => ({ x: batch(step, { [figure]: values[step] }) }));
  expect(outline(await checkRun(run))).toEqual(expected);
});
