// A LayerNorm adds its bias after it has scaled each token, so a wrong epsilon gives d = g[token] * (x - bias[channel]).
// The factors and the bias are fitted in turns.
import type { Subject } from "../../analyse/faults/subject.ts";
import { readSample } from "../../analyse/faults/subject.ts";
import type { Candidate } from "../../model/diagnosis.ts";
import type { Work } from "../../model/work.ts";
import { HINTS } from "./per-channel.ts";

// Both tensors are held as doubles: 32 MiB.
const MAX_VALUES = 2 ** 21;
// With fewer tokens or channels, the fit has too many parameters to prove anything.
const FEWEST = 8;
const ROUNDS = 8;

/** `token_scale`, where a bias was added after it. */
export function* biasedTokenScale({ x, y, measured, isWeight }: Subject): Work<Candidate[]> {
  const width = x.shape.at(-1) ?? 1;
  const rows = measured.count / width;
  if (isWeight || measured.count > MAX_VALUES || Math.min(rows, width) < FEWEST) return [];
  const xs = readSample(x);
  const ds = readSample(y).map((value, index) => value - (xs[index] ?? 0));
  const [gains, bias] = [new Float64Array(rows), new Float64Array(width)];
  let left = 1;
  for (let round = 0; round < ROUNDS; round++) {
    const pull = new Float64Array(width);
    let [residue, weight] = [0, 0];
    for (let row = 0; row < rows; row++) {
      let [xd, xx] = [0, 0];
      for (let column = 0, index = row * width; column < width; column++, index++) {
        const centred = (xs[index] ?? 0) - (bias[column] ?? 0);
        xd += centred * (ds[index] ?? 0);
        xx += centred * centred;
      }
      const gain = xd / (xx || 1);
      for (let column = 0, index = row * width; column < width; column++, index++) {
        const miss = (ds[index] ?? 0) - gain * ((xs[index] ?? 0) - (bias[column] ?? 0));
        pull[column] = (pull[column] ?? 0) - gain * miss;
        residue += miss * miss;
      }
      gains[row] = gain;
      weight += gain * gain;
    }
    left = residue / measured.totals.squaredDiff;
    if (!(left < 0.75)) return [];
    for (let column = 0; column < width; column++) bias[column] = (bias[column] ?? 0) + (pull[column] ?? 0) / weight;
    yield;
  }
  const range: [number, number] = [
    1 + gains.reduce((a, b) => Math.min(a, b)),
    1 + gains.reduce((a, b) => Math.max(a, b)),
  ];
  if (range[0] < 0.1) return [];
  const description = `apart from a bias, each token is off by a factor of its own, from ${range.map((value) => value.toFixed(6)).join(" to ")}`;
  const errorAfter = (measured.relDiff * left) / (1 - 1 / rows - 1 / width);
  return [
    {
      diagnosis: {
        kind: "token_scale",
        range,
        description,
        hint: HINTS.token_scale,
        errorBefore: measured.relDiff,
        errorAfter,
      },
    },
  ];
}
