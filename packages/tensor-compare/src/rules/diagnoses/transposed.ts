import { minBy } from "@diag/stats";
import { elementCount } from "@diag/tensor-files";
import {
  errorBetween,
  readSample,
  SAMPLE_GAIN,
  type Subject,
  sampleError,
  windowAround,
} from "../../analyse/faults/subject.ts";
import type { Candidate } from "../../model/diagnosis.ts";
import { indexes, sameNumbers } from "../../model/number-lists.ts";
import { permute, sizeOf, type View } from "../../model/view.ts";
import type { Work } from "../../model/work.ts";
import type { FailedPair } from "../rule.ts";

// Enough to reach well past the diagonal, which a transpose leaves as it was.
const SAMPLE_VALUES = 512;
// Every pair of dims is tried: 28 pairs of these.
const MAX_DIMS = 8;

/** `transposed`: two dims are swapped, so that the shapes differ. */
export function* transposedShape({ aligned: { views }, measured }: FailedPair): Work<Candidate[]> {
  return measured ? [] : yield* transposedCandidates(views.baseline, views.target, null);
}

/**
 * `transposed`: two dims are swapped under one shape. If their sizes differ, the swapped data was given the old shape.
 */
export function transposedDims({ x, y, measured }: Subject): Work<Candidate[]> {
  return transposedCandidates(x, y, measured.relDiff, measured.maxAt?.index);
}

/** `errorBefore` is `null` where the shapes differ. */
function* transposedCandidates(x: View, y: View, errorBefore: number | null, worstIndex = 0): Work<Candidate[]> {
  const rank = x.shape.length;
  if (rank !== y.shape.length || rank > MAX_DIMS || elementCount(x.shape) === 0) return [];
  const long = indexes(rank).filter((axis) => errorBefore === null || sizeOf(x, axis) > 1);
  const trials = long.flatMap((first) =>
    long
      .filter((second) => second > first)
      .flatMap((second) => {
        const order = indexes(rank).with(first, second).with(second, first);
        const forward = { axes: [first, second], x: permute(x, order), y };
        if (sameNumbers(forward.x.shape, y.shape)) return [forward];
        return errorBefore === null ? [] : [forward, { axes: [first, second], x, y: permute(y, order) }];
      }),
  );
  const { start, length } = windowAround(worstIndex, SAMPLE_VALUES, elementCount(x.shape));
  const errorOf = (trial: { x: View; y: View }): number =>
    sampleError(readSample(trial.x, start, length), readSample(trial.y, start, length));
  const best = minBy(trials, errorOf);
  if (!best || errorOf(best) * SAMPLE_GAIN > (errorBefore === null ? 1 : errorOf({ x, y }))) return [];
  const reshaped = sameNumbers(best.x.shape, best.y.shape) ? "" : ", with the shape left as it was";
  const description = `dims ${best.axes.join(" and ")} are transposed${reshaped}`;
  return [
    {
      diagnosis: {
        kind: "transposed",
        axes: best.axes,
        description,
        errorBefore,
        errorAfter: yield* errorBetween(best.x, best.y),
      },
    },
  ];
}
