// Logits are compared as the distributions that they stand for. rel_diff weighs all words alike, though a few decide.
import { at } from "@diag/stats";
import type { Pair } from "../../model/pair.ts";
import type { Distribution } from "../../model/tensor-result.ts";
import { sizeOf, type View } from "../../model/view.ts";
import type { Work } from "../../model/work.ts";
import { asRows, readRow, spreadOver } from "./sample-rows.ts";

const TOP_K = 5;
// Each value costs two exponentials, so long outputs are sampled: 64 positions of a vocabulary of 128,000.
const MAX_VALUES = 2 ** 23;
const MAX_WORDS = 2 ** 22;

/** `undefined` if the last dim is no vocabulary, as in the log-probabilities of sampled tokens. */
export function* compareDistributions(views: Pair<View>, areLogProbabilities: boolean): Work<Distribution | undefined> {
  const [x, y] = [asRows(views.baseline), asRows(views.target)];
  const [tokenCount, width] = [sizeOf(x, 0), sizeOf(x, 1)];
  if (width <= TOP_K || width > MAX_WORDS) return undefined;
  const sums = { tokens: 0, kl: 0, top1: 0, topK: 0, xx: 0, xy: 0, yy: 0 };
  for (const row of spreadOver(tokenCount, (MAX_VALUES / width) >> 0)) {
    const [xs, ys] = [readRow(x, row), readRow(y, row)];
    const [xTop, yTop] = [topOf(xs), topOf(ys)];
    const [xTotal, yTotal] = [logSumExp(xs, at(xs, at(xTop, 0))), logSumExp(ys, at(ys, at(yTop, 0)))];
    if (!Number.isFinite(xTotal + yTotal)) continue;
    if (areLogProbabilities && Math.abs(xTotal) > 0.1) return undefined;
    let [kl, words, sx, sy, xx, xy, yy] = [0, 0, 0, 0, 0, 0, 0];
    for (let word = 0; word < width; word++) {
      const a = (xs[word] ?? 0) - xTotal;
      const b = (ys[word] ?? 0) - yTotal;
      // Words that are masked out, by -Infinity or the dtype's least value, have no place in the fit.
      if (a > -100) kl += Math.exp(a) * (a - Math.max(b, -1000));
      if (!(a > -1000 && b > -1000)) continue;
      words++;
      sx += a;
      sy += b;
      xx += a * a;
      xy += a * b;
      yy += b * b;
    }
    sums.tokens++;
    sums.kl += Math.max(0, kl);
    sums.top1 += Number(xs[at(yTop, 0)] === xs[at(xTop, 0)] || ys[at(xTop, 0)] === ys[at(yTop, 0)]);
    sums.topK += xTop.filter((word) => yTop.includes(word)).length / TOP_K;
    sums.xx += xx - (sx * sx) / (words || 1);
    sums.xy += xy - (sx * sy) / (words || 1);
    sums.yy += yy - (sy * sy) / (words || 1);
    yield;
  }
  const { tokens, xx, xy, yy } = sums;
  if (tokens === 0) return undefined;
  return {
    tokens,
    tokenCount,
    meanKl: sums.kl / tokens,
    top1: sums.top1 / tokens,
    topK: sums.topK / tokens,
    k: TOP_K,
    centredRelDiff: xx + yy > 1e-9 ? Math.max(0, 1 - (2 * xy) / (xx + yy)) : 0,
    // Unrelated distributions have no temperature.
    temperature: xy > 1e-9 && xy * xy > 0.5 * xx * yy ? xx / xy : undefined,
  };
}

function topOf(values: Float64Array): number[] {
  const top: number[] = [];
  let least = -Infinity;
  for (let index = 0; index < values.length; index++) {
    if (top.length === TOP_K && !((values[index] ?? 0) > least)) continue;
    top.push(index);
    top.sort((a, b) => at(values, b) - at(values, a)).splice(TOP_K);
    least = at(values, at(top, top.length - 1));
  }
  return top;
}

function logSumExp(values: Float64Array, largest: number): number {
  let sum = 0;
  for (const value of values) sum += Math.exp(value - largest);
  return largest + Math.log(sum);
}
