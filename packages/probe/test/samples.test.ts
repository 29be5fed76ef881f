import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { diskSource } from "@diag/io/node";
import { describeWith, programPath, sharedPath } from "@diag/testing";
import { expect, test } from "vitest";
import { readTensorFile } from "../src/formats/tensor-file.ts";
import { addFile, checkRun, importRun, openRecorder, probe, readStep } from "../src/index.ts";
import { image, itemsOf, newRun, pixelsOf } from "./tensors.ts";

const sample = (name) => sharedPath("probe/samples", name);
const sha256 = (data) => createHash("sha256").update(data).digest("hex");

/** A clip's frames without the padding. */
function clipPixels(run, file, { width, height }) {
  const args = [
    "-v",
    "error",
    "-i",
    join(run, file),
    "-vf",
    `format=rgb24,crop=${width}:${height}:0:0`,
    "-f",
    "rawvideo",
    "-",
  ];
  return { data: execFileSync(programPath("ffmpeg"), args), width, height, channels: 3 };
}

function meansOf({ data, channels }) {
  const sums = new Array(channels).fill(0);
  for (const [index, value] of data.entries()) sums[index % channels] += value;
  return sums.map((sum) => (sum * channels) / data.length);
}

describeWith(["shared", "ffmpeg"], "the real samples", () => {
  const expected = JSON.parse(readFileSync(sample("expected.json"), "utf8")).files;
  const media = Object.entries(expected).filter(([, { kind }]) => kind === "image" || kind === "video");

  test.each(media.flatMap(([name, facts]) => ["png", "jpg"].map((format) => [name, format, facts])))(
    "%s as %s gives its pictures, with no hint",
    async (name, format, facts) => {
      const run = newRun();
      const added = await addFile(run, sample(name), { key: "samples", kind: facts.kind, format });
      expect(added).toMatchObject({
        layout: facts.layout,
        nan: facts.nan ?? 0,
        inf: (facts.pos_inf ?? 0) + (facts.neg_inf ?? 0),
        ...(facts.range && { range: facts.range }),
      });
      expect(added.files).toHaveLength(facts.items.length);
      for (const [index, item] of facts.items.entries()) {
        const isClip = item.frames > 1;
        const pixels = isClip ? clipPixels(run, added.files[index], item) : await pixelsOf(run, added.files[index]);
        expect([pixels.width, pixels.data.length]).toEqual([
          item.width,
          item.width * item.height * item.channels * (item.frames ?? 1),
        ]);
        const isLossless = format === "png" && !isClip;
        for (const [channel, mean] of meansOf(pixels).entries())
          expect(Math.abs(mean - item.mean[channel])).toBeLessThan(isLossless ? 0.5 : 3);
        if (isLossless && !facts.dtype.includes("16")) expect(sha256(pixels.data)).toBe(item.sha256);
      }
    },
  );

  test("logits keep their statistics", async () => {
    const run = newRun();
    await addFile(run, sample("logits_f32.npy"), { key: "logits", kind: "array" });
    const { min, max, mean } = expected["logits_f32.npy"];
    expect(itemsOf(await readStep(run, 0))).toMatchObject([{ min, max, mean: expect.closeTo(mean, 6) }]);
  });

  test("ranks merge in order, and the one that is missing is the only finding", async () => {
    const run = newRun();
    for (const [step, facts] of Object.entries(expected["ranks/"].steps)) {
      for (const rank of facts.ranks.toReversed()) {
        const folder = sample(`ranks/rank-${rank}/step-${step}`);
        const { loss, prompts, classes } = JSON.parse(readFileSync(join(folder, "values.json"), "utf8"));
        const samples = image(readTensorFile(diskSource(join(folder, "samples.npy"))), { labels: prompts });
        await (await openRecorder(run, { rank, format: "png" })).save(Number(step), {
          loss,
          samples,
          classes: probe(classes, { count: true }),
        });
      }
      const merged = await readStep(run, Number(step));
      const [classes, loss] = merged.keys;
      expect([
        loss.logValue,
        Object.fromEntries(classes.categories.map(({ category, count }) => [category, count])),
      ]).toEqual([facts.loss, facts.class_counts]);
      const items = itemsOf(merged, "samples");
      expect(items.map(({ label }) => label)).toEqual(facts.prompts);
      expect(await Promise.all(items.map(async ({ file }) => sha256((await pixelsOf(run, file)).data)))).toEqual(
        facts.samples.map((one) => one.sha256),
      );
    }
    expect((await checkRun(run)).findings).toMatchObject([{ kind: "silent_rank", firstStep: 100, ranks: [1] }]);
  });

  test("PyTorch's event file is imported", async () => {
    const run = newRun();
    expect(await importRun(sample("tensorboard"), run)).toMatchObject({ steps: 3, files: 3, warnings: [] });
    const step = await readStep(run, 100);
    expect(Object.fromEntries(step.keys.map(({ key, logValue }) => [key, logValue]))).toMatchObject({
      loss: expect.closeTo(2 / 3),
      lr: 0.001,
      prompt: "step 100",
      weights: { buckets: expect.any(Array) },
    });
    expect(itemsOf(step, "samples")).toMatchObject([{ width: 256, height: 48 }]);
  });
});
