import { SAMPLE_GAIN, type Subject } from "../../analyse/faults/subject.ts";
import { relativeError } from "../../analyse/numerics/measure.ts";
import { scanValues } from "../../analyse/numerics/scan.ts";
import type { Candidate } from "../../model/diagnosis.ts";
import { formatNumber } from "../../model/format-number.ts";
import { SIDES } from "../../model/pair.ts";
import type { Work } from "../../model/work.ts";

// Any two single numbers differ by a factor, and by an offset.
const FEWEST_VALUES = 3;
// bfloat16 rounds a factor by up to 0.4%.
const HINT_TOLERANCE = 0.01;
// The sums give the error after a scale to about 1e-7, which saves a pass where the factor is modest and the dtype coarse.
const [MODEST_DOUBLINGS, COARSE_FLOOR] = [4, 1e-5];

/**
 * `sign`, `scale`, `offset`. A scale's hint names a parallel size, its inverse or a square root.
 *
 * The sums already taken give their parameters and say which to verify.
 */
export function* affineCandidates(subject: Subject): Work<Candidate[]> {
  const { x, y, squaredDiff } = subject.measured.totals;
  const errorBefore = subject.measured.relDiff;
  if (x.count < FEWEST_VALUES) return [];
  const dot = (x.energy + y.energy - squaredDiff) / 2;
  // Rounded, so that between integers an offset of 1 is 1.
  const [factor = 1, offset = 0] = [dot / x.energy, y.mean - x.mean].map((value) => Number(value.toPrecision(12)));
  const isPromising = (estimate: number): boolean => estimate * SAMPLE_GAIN < errorBefore;
  const fitted: Candidate[] = [];

  if (isPromising((1 - dot ** 2 / (x.energy * y.energy)) / 2)) {
    const errorAfter = yield* errorUndoing(subject, factor, 0);
    const description = `the target is the baseline times ${formatNumber(factor)}`;
    fitted.push({
      diagnosis: { kind: "scale", factor, description, errorBefore, errorAfter, hint: scaleHint(subject, factor) },
    });
  }
  if (isPromising((squaredDiff - x.count * offset ** 2) / (2 * x.energy || 1))) {
    const errorAfter = yield* errorUndoing(subject, 1, offset);
    const description = `the target is the baseline ${offset < 0 ? "minus" : "plus"} ${formatNumber(Math.abs(offset))}`;
    // The target was rounded after the offset made it larger.
    const slack = (subject.floor / 8) * Math.min(1e4, y.energy / (x.energy || y.energy));
    fitted.push({ diagnosis: { kind: "offset", offset, description, errorBefore, errorAfter }, slack });
  }
  fitted.sort((a, b) => Number(a.diagnosis.errorAfter) - Number(b.diagnosis.errorAfter));
  if (!(Math.abs(factor + 1) < HINT_TOLERANCE)) return fitted;
  const errorAfter = yield* errorUndoing(subject, -1, 0);
  return [{ diagnosis: { kind: "sign", description: "its sign is flipped", errorBefore, errorAfter } }, ...fitted];
}

/** The error between x and (y - offset) / factor. */
function* errorUndoing({ x, y, measured, floor }: Subject, factor: number, offset: number): Work<number> {
  if (offset === 0 && floor > COARSE_FLOOR && Math.abs(Math.log2(Math.abs(factor))) <= MODEST_DOUBLINGS) {
    const { x: xTotals, y: yTotals, squaredDiff } = measured.totals;
    const energy = xTotals.energy + yTotals.energy / factor ** 2;
    return Math.max(0, 1 - (xTotals.energy + yTotals.energy - squaredDiff) / factor / energy);
  }
  const totals = { squaredDiff: 0, energy: 0 };

  yield* scanValues(x, y, (xs, ys) => {
    let squaredDiff = 0;
    let energy = 0;
    for (let index = 0; index < xs.length; index++) {
      const a = xs[index] ?? 0;
      const b = ((ys[index] ?? 0) - offset) / factor;
      if (!Number.isFinite(a)) continue;
      squaredDiff += (a - b) * (a - b);
      energy += a * a + b * b;
    }
    totals.squaredDiff += squaredDiff;
    totals.energy += energy;
  });
  return relativeError(totals.squaredDiff, totals.energy);
}

function scaleHint({ aligned, y }: Subject, factor: number): string | undefined {
  const isNear = (value: number): boolean => Math.abs(Math.abs(factor) / value - 1) < HINT_TOLERANCE;
  const axes = SIDES.toReversed().flatMap((side) =>
    [...(aligned.unsharded[side].files[0]?.meta.axes ?? [])].map(([axis, { size }]) => ({
      size,
      what: `the ${side}'s ${axis} size (${size})`,
    })),
  );
  for (const { size, what } of axes) {
    if (isNear(size)) return `The factor is ${what}: was a copy added up over the ranks, or a mean taken as a sum?`;
    if (isNear(1 / size))
      return `The factor is 1 over ${what}: was a sum over the ranks taken as a mean, or divided twice?`;
  }
  for (const { size, what } of [
    ...axes,
    ...y.shape
      .filter((size) => size > 1)
      .toReversed()
      .map((size) => ({ size, what: `a dim's size (${size})` })),
  ]) {
    if (isNear(Math.sqrt(size))) return `The factor is the square root of ${what}.`;
    if (isNear(1 / Math.sqrt(size))) return `The factor is 1 over the square root of ${what}.`;
  }
  const square = Math.round(Math.max(factor ** 2, factor ** -2));
  const isRoot =
    square > 1 && !Number.isInteger(Math.sqrt(square)) && (Number.isInteger(Math.log2(square)) || square < 10);
  if (!isRoot || !(isNear(Math.sqrt(square)) || isNear(1 / Math.sqrt(square)))) return undefined;
  return `The factor is ${Math.abs(factor) < 1 ? "1 over " : ""}the square root of ${square}, as from a head size or a width.`;
}
