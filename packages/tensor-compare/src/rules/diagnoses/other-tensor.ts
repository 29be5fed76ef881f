import {
  errorBetween,
  readSample,
  SAMPLE_GAIN,
  type Subject,
  sampleError,
  windowAround,
} from "../../analyse/faults/subject.ts";
import type { Candidate } from "../../model/diagnosis.ts";
import type { Work } from "../../model/work.ts";

const SAMPLE_VALUES = 256;
// Two projections of one input are unrelated. Tensors closer than this may be alike by nature, as a residual stream is.
const LEAST_ERROR = 0.01;

/** `other_tensor`: the target equals one of the baseline's 256 nearest tensors, as with swapped weights. */
export function* otherTensor({ x, y, measured, neighbours }: Subject): Work<Candidate[]> {
  if (measured.y.min === measured.y.max || measured.relDiff < LEAST_ERROR) return [];
  const { start, length } = windowAround(measured.maxAt?.index ?? 0, SAMPLE_VALUES, measured.count);
  const ys = readSample(y, start, length);
  let best = { error: sampleError(readSample(x, start, length), ys) / SAMPLE_GAIN ** 2, name: "", view: x };
  for (const { name, view } of neighbours()) {
    const error = sampleError(readSample(view, start, length), ys);
    if (error < best.error) best = { error, name, view };
    yield;
  }
  if (best.view === x) return [];
  const description = `it holds the values of the baseline's ${best.name}`;
  const hint =
    "Usual causes: two weights swapped when loading, parts fused in another order, or a module that was skipped.";
  const errors = { errorBefore: measured.relDiff, errorAfter: yield* errorBetween(best.view, y) };
  return [{ diagnosis: { kind: "other_tensor", other: best.name, description, hint, ...errors } }];
}
