import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { scratchDir } from "@diag/testing";
import sharp from "sharp";
import { openRecorder, probe } from "../src/index.ts";

export const fixture = (name) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));
export const newRun = () => join(scratchDir(), "my run é");

const sizeOf = (shape) => shape.reduce((a, b) => a * b, 1);

/** Bytes that look like noise, and differ with the seed. */
export function bytes(shape, seed = 0) {
  const data = Uint8Array.from({ length: sizeOf(shape) }, (_, index) =>
    Math.floor(1e5 * Math.sin(index + 1000.5 * seed) ** 2),
  );
  return { dtype: "uint8", shape, data };
}

export const floats = (shape, value) => ({
  dtype: "float32",
  shape,
  data: Float32Array.from({ length: sizeOf(shape) }, (_, index) => value(index)),
});
export const ramp = (low, high, shape = [8, 8]) =>
  floats(shape, (index) => low + ((high - low) * index) / (sizeOf(shape) - 1));
export const image = (data, options = {}) => probe(data, { kind: "image", ...options });

/** A picture's pixels, with as many channels as its file has. */
export async function pixelsOf(run, file) {
  const picture = sharp(readFileSync(join(run, file)));
  if ((await picture.metadata()).channels === 1) picture.toColourspace("b-w");
  const { data, info } = await picture.raw().toBuffer({ resolveWithObject: true });
  return { data, width: info.width, height: info.height, channels: info.channels };
}

export const itemsOf = (step, key = step.keys[0].key) =>
  step.keys.find((one) => one.key === key).entries.flatMap(({ items }) => items);

/** A run as the Python writer leaves it: for each step, the raw tensors of its pictures by key. */
export function pendingRun(steps, kind = "image") {
  const run = newRun();
  for (const [step, values] of steps.entries()) {
    const [folder, stem] = [join(run, `train/step-${step}`), "rank-0.0123456789ab"];
    mkdirSync(folder, { recursive: true });
    const entries = Object.entries(values).map(([key, { dtype, shape, data }], index) => {
      const file = `${stem}.${index}.raw`;
      writeFileSync(join(folder, file), data);
      return { key, kind, tensors: [{ path: [], file, dtype, shape }] };
    });
    const facts = { rank: 0, writtenAtMs: step, dropped: 0, format: "png", keepRaw: false };
    const schema = { name: "diag.probe.pending", version: 1 };
    writeFileSync(join(folder, `${stem}.pending.json`), JSON.stringify({ schema, ...facts, entries }));
  }
  writeFileSync(join(run, "probe-run.json"), '{"schema":{"name":"diag.probe.run","version":1}}');
  return run;
}

/** A run in which each rank saves `values(step, rank)` at each step, or nothing where that is undefined. */
export async function recordedRun(steps, ranks, values, options = {}) {
  const run = newRun();
  for (let rank = 0; rank < ranks; rank++) {
    const recorder = await openRecorder(run, { rank, format: "png", ...options });
    for (const step of steps) if (values(step, rank)) await recorder.save(step, values(step, rank));
  }
  return run;
}
