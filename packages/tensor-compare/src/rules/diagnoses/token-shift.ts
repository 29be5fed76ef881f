// Sixteen channels tell tokens apart, and a shift of thousands of tokens is still found within the sample.

import { groupBy, minBy } from "@diag/stats";
import { count } from "@diag/terminal";
import type { TokenMatrix } from "../../analyse/align/token-matrix.ts";
import {
  errorBetween,
  inEachMatrix,
  SAMPLE_GAIN,
  type Subject,
  sampleBox,
  sampleError,
} from "../../analyse/faults/subject.ts";
import { profileTokens } from "../../analyse/faults/token-profile.ts";
import type { Candidate } from "../../model/diagnosis.ts";
import { indexes } from "../../model/number-lists.ts";
import { join, slice } from "../../model/view.ts";
import type { Work } from "../../model/work.ts";

const SHIFT_SAMPLE = { tokens: 4096, channels: 16, probes: 12 };

/** `token_shift`: tokens moved along the sequence, rolled or not. `shift` is positive where the target is late. */
export function tokenShift(subject: Subject): Work<Candidate[]> {
  return inEachMatrix(subject, (matrix) => shiftCandidates(subject, matrix));
}

function* shiftCandidates({ measured }: Subject, matrix: TokenMatrix): Work<Candidate[]> {
  const { x, y, sequenceLength } = matrix;
  if (!matrix.hasTokens || sequenceLength < 2) return [];
  const { worst } = yield* profileTokens(matrix);
  const { xs, ys, rows, width } = sampleBox(matrix, worst, SHIFT_SAMPLE.tokens, SHIFT_SAMPLE.channels);
  const overlapError = (shift: number): number =>
    sampleError(
      xs.subarray(Math.max(0, -shift) * width),
      ys.subarray(Math.max(0, shift) * width, (rows + Math.min(0, shift)) * width),
    );
  // Each probe votes for the distance to the baseline token that it is most like.
  const votes = indexes(Math.min(rows, SHIFT_SAMPLE.probes)).map((probe, _, all) => {
    const row = Math.floor((probe * rows) / all.length);
    return row - nearestRow(xs, ys.subarray(row * width, (row + 1) * width));
  });
  const shortest = (shift: number): number => shift - sequenceLength * Math.ceil(shift / sequenceLength - 0.5);
  const shifts = [...groupBy([1, -1, ...votes], shortest).keys()].filter(
    (shift) => shift !== 0 && Math.abs(shift) < rows,
  );
  const shift = minBy(shifts, overlapError);
  if (shift === undefined || overlapError(shift) * SAMPLE_GAIN > overlapError(0)) return [];

  const description = `its tokens lie ${count(Math.abs(shift), "position")} too ${shift > 0 ? "late" : "early"} in the target`;
  const found = { kind: "token_shift" as const, shift, errorBefore: measured.relDiff };
  const cut = (sequenceLength - shift) % sequenceLength;
  const rolled = join(
    1,
    [
      { source: x, start: cut, length: sequenceLength - cut },
      { source: x, start: 0, length: cut },
    ],
    x,
  );
  const candidates: Candidate[] = [
    {
      diagnosis: {
        ...found,
        wraps: true,
        description: `${description}, wrapping around`,
        errorAfter: yield* errorBetween(rolled, y),
      },
    },
  ];
  // Without wrapping, the edge is not checked, so it must be small.
  if (Math.abs(shift) > Math.max(sequenceLength / 3, sequenceLength > 2 ? 1 : 0)) return candidates;
  const overlap = sequenceLength - Math.abs(shift);
  const errorAfter = yield* errorBetween(
    slice(x, 1, Math.max(0, -shift), overlap),
    slice(y, 1, Math.max(0, shift), overlap),
  );
  return [...candidates, { diagnosis: { ...found, wraps: false, description, errorAfter } }];
}

function nearestRow(rows: Float64Array, wanted: Float64Array): number {
  let [nearest, least] = [0, Infinity];
  for (let start = 0; start < rows.length; start += wanted.length) {
    let distance = 0;
    for (let at = 0; at < wanted.length && distance < least; at++)
      distance += ((rows[start + at] ?? 0) - (wanted[at] ?? 0)) ** 2;
    if (distance < least) [nearest, least] = [start / wanted.length, distance];
  }
  return nearest;
}
