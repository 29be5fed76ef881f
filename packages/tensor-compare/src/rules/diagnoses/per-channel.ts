// An offset or a factor for each channel, or a factor for each token, fitted by least squares in one pass.
import { at } from "@diag/stats";
import type { Subject } from "../../analyse/faults/subject.ts";
import { scanRows } from "../../analyse/numerics/error-profile.ts";
import { asRows } from "../../analyse/numerics/sample-rows.ts";
import { MAX_PROFILE_LENGTH } from "../../analyse/numerics/workspace.ts";
import type { Candidate } from "../../model/diagnosis.ts";
import { formatNumber } from "../../model/format-number.ts";
import { sumOf } from "../../model/number-lists.ts";
import { permute, sizeOf, slice, type View } from "../../model/view.ts";
import type { Work } from "../../model/work.ts";

// A parameter fitted to fewer values than this explains much of any error, and so must explain nearly all.
const FEWEST_VALUES = 4;
// The fit is first tried on this many values, so that a large tensor of another kind costs no pass.
const SAMPLE_VALUES = 2 ** 18;

export const HINTS = {
  channel_offset:
    "Usual causes: a bias that was lost, not loaded, or added twice, as on every rank of a row-parallel layer.",
  channel_scale:
    "Usual causes: a norm's weight that was not loaded or lacks its 1 +, a batch norm's statistics or epsilon, or a quantisation's scales.",
  token_scale: "Usual causes: a norm's epsilon, a norm over other dims, or router weights that were not normalised.",
};

/** Sums for each channel or token, of the baseline x and the difference d. */
class Sums {
  readonly x: Float64Array;
  readonly d: Float64Array;
  readonly xd: Float64Array;
  readonly xx: Float64Array;

  constructor(length: number) {
    this.x = new Float64Array(length);
    [this.d, this.xd, this.xx] = [new Float64Array(length), new Float64Array(length), new Float64Array(length)];
  }
}

/**
 * `channel_offset`, as from a lost bias; `channel_scale`, as from a norm's weight or a batch norm's statistics;
 * `token_scale`, as from a norm's epsilon.
 */
export function* perChannel({ x, y, measured, isWeight }: Subject): Work<Candidate[]> {
  // An image's channels come before its rows and columns.
  const orders =
    x.shape.length === 4
      ? [
          [0, 2, 3, 1],
          [0, 1, 2, 3],
        ]
      : [x.shape.map((_, axis) => axis)];
  const found: Candidate[] = [];
  for (const order of x.shape.length < 2 ? [] : orders) {
    const [xs, ys] = [asRows(permute(x, order)), asRows(permute(y, order))];
    const [rows, width] = [sizeOf(xs, 0), sizeOf(xs, 1)];
    if (Math.max(rows, width) > MAX_PROFILE_LENGTH) continue;
    const few = Math.max(4 * FEWEST_VALUES, Math.ceil(SAMPLE_VALUES / width));
    const start = Math.min(rows - few, Math.floor((measured.maxAt?.index ?? 0) / width));
    const window = (view: View): View => slice(view, 0, start, few);
    if (rows > few && (yield* fit(window(xs), window(ys), 1, isWeight)).length === 0) continue;
    found.push(...(yield* fit(xs, ys, measured.relDiff, isWeight)));
  }
  // The simplest comes first, unless another leaves clearly less.
  const least = Math.min(...found.map(({ diagnosis }) => Number(diagnosis.errorAfter)));
  return found.filter(({ diagnosis }) => Number(diagnosis.errorAfter) <= 1.25 * least + 1e-6 * measured.relDiff);
}

function* fit(x: View, y: View, errorBefore: number, isWeight: boolean): Work<Candidate[]> {
  const [rows, width] = [sizeOf(x, 0), sizeOf(x, 1)];
  const [channels, tokens] = [new Sums(width), new Sums(rows)];
  let total = 0;
  yield* scanRows(x, y, width, (xs, ys, from, to, row, firstColumn) => {
    let [xd, xx] = [0, 0];
    for (let index = from, column = firstColumn; index < to; index++, column++) {
      const a = xs[index] ?? 0;
      const d = (ys[index] ?? 0) - a;
      if (!Number.isFinite(d)) continue;
      channels.x[column] = (channels.x[column] ?? 0) + a;
      channels.d[column] = (channels.d[column] ?? 0) + d;
      channels.xd[column] = (channels.xd[column] ?? 0) + a * d;
      channels.xx[column] = (channels.xx[column] ?? 0) + a * a;
      xd += a * d;
      xx += a * a;
      total += d * d;
    }
    tokens.xd[row] = at(tokens.xd, row) + xd;
    tokens.xx[row] = at(tokens.xx, row) + xx;
  });
  const xEnergy = sumOf(tokens.xx);
  const yEnergy = xEnergy + 2 * sumOf(tokens.xd) + total;
  const explainedBy = ({ xd, xx }: Sums): number => sumOf(xd.map((value, index) => value ** 2 / (at(xx, index) || 1)));
  const factorsOf = ({ xd, xx }: Sums): Float64Array =>
    xd.map((value, index) => 1 + value / at(xx, index)).filter(Number.isFinite);
  const candidate = (
    kind: keyof typeof HINTS,
    explained: number,
    each: number,
    values: Float64Array,
    words: string,
  ): Candidate[] => {
    const left = (Math.max(0, total - explained) / total) * (each / (each - 1));
    if (
      each < 2 ||
      xEnergy === 0 ||
      !(left < (each < FEWEST_VALUES ? 1e-3 : 0.25)) ||
      rows * width < FEWEST_VALUES ** 2
    )
      return [];
    // With a factor undone, both sides are of the target's size.
    const errorAfter = errorBefore * left * (kind === "channel_offset" ? 1 : (xEnergy + yEnergy) / (2 * yEnergy));
    if (values.length === 0 || !(errorAfter < errorBefore / 4)) return [];
    const range: [number, number] = [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
    const digits = (value: number): string => (Math.abs(value - 1) < 0.01 ? value.toFixed(6) : formatNumber(value));
    const description = `${words}, from ${range.map(digits).join(" to ")}`;
    const hint = isWeight ? undefined : HINTS[kind];
    return [{ diagnosis: { kind, range, description, hint, errorBefore, errorAfter } }];
  };
  const [channel, token] = isWeight ? ["column", "row"] : ["channel", "token"];
  const offsets = channels.d.map((sum) => sum / rows);
  const byOffsets = sumOf(offsets.map((mean) => mean * mean * rows));
  // A norm with a bias, or a batch norm, scales about a mean of its own.
  const centred = {
    ...channels,
    xd: channels.xd.map((sum, column) => sum - at(channels.x, column) * at(offsets, column)),
    xx: channels.xx.map((sum, column) => sum - at(channels.x, column) ** 2 / rows),
  };
  return [
    ...candidate("channel_offset", byOffsets, rows, offsets, `each ${channel} is off by an amount of its own`),
    ...candidate(
      "channel_scale",
      explainedBy(channels),
      rows,
      factorsOf(channels),
      `each ${channel} is off by a factor of its own`,
    ),
    ...candidate(
      isWeight ? "channel_scale" : "token_scale",
      explainedBy(tokens),
      width,
      factorsOf(tokens),
      `each ${token} is off by a factor of its own`,
    ),
    ...candidate(
      "channel_scale",
      // The factors must earn their place beside the offsets.
      2 * explainedBy(centred) > total - byOffsets ? byOffsets + explainedBy(centred) : 0,
      rows / 2,
      factorsOf(centred),
      `each ${channel} is shifted, and off by a factor of its own`,
    ),
  ];
}
