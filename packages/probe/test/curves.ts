// Runs of numbers alone, made in memory.
import { memoryFolder } from "@diag/io";
import { checkRun } from "../src/core.ts";
import { LogEncoder } from "../src/formats/log/log-encoder.ts";
import { inputOf } from "../src/formats/values.ts";

export function seededNormal(seed = 1) {
  let state = 7919 * seed + 1;
  const uniform = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  return () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
}

/** `values(step, noise, rank)` gives a save, where `noise(sigma)` is a log-normal factor. */
export function checkCurves(steps, values, { ranks = 1, seed = 1, interval = 1 } = {}) {
  const [files, normal] = [{}, seededNormal(seed)];
  for (let rank = 0; rank < ranks; rank++) {
    const encoder = new LogEncoder("train", rank, "a");
    for (let step = 0; step < steps; step += interval) {
      const saved = Object.entries(values(step, (sigma) => Math.exp(sigma * normal()), rank));
      const entries = saved.map(([key, value]) => inputOf(key, value).facts);
      const { path, bytes } = encoder.row(step, { rank, writtenAtMs: step, dropped: 0 }, entries);
      files[path] ??= [];
      files[path].push(bytes);
    }
  }
  const joined = Object.entries(files).map(([path, pieces]) => [path, Buffer.concat(pieces)]);
  const marker = Buffer.from('{"schema":{"name":"diag.probe.run","version":2}}');
  return checkRun(memoryFolder("run", Object.fromEntries([...joined, ["probe-run.json", marker]])));
}
