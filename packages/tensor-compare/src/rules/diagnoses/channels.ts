import { at, minBy } from "@diag/stats";
import type { TokenMatrix } from "../../analyse/align/token-matrix.ts";
import { inEachMatrix, SAMPLE_GAIN, type Subject, sampleBox, sampleError } from "../../analyse/faults/subject.ts";
import { profileTokens } from "../../analyse/faults/token-profile.ts";
import { relativeError } from "../../analyse/numerics/measure.ts";
import { scanValues } from "../../analyse/numerics/scan.ts";
import { MAX_BLOCK_VALUES, MAX_PROFILE_LENGTH } from "../../analyse/numerics/workspace.ts";
import type { Candidate, Diagnosis } from "../../model/diagnosis.ts";
import { indexes, sumOf } from "../../model/number-lists.ts";
import { regroup, sizeOf } from "../../model/view.ts";
import type { Work } from "../../model/work.ts";

// Enough values of each channel to tell it from the others.
const SAMPLE_TOKENS = 16;
// Reading a tensor by columns is slow, so the order of tokens is sought only up to this size.
const MAX_TRANSPOSED_VALUES = 2 ** 22;
// Matching blocks freely takes time quadratic in their number.
const MAX_BLOCKS = 4096;
// With fewer values than this in a block, some order would fit any data.
const FEWEST_BLOCK_VALUES = 4;

type Pattern = Extract<Diagnosis, { kind: "channels_permuted" }>["pattern"];

interface Permutation {
  readonly pattern: Pattern;
  readonly blockSize: number;
  readonly description: string;
  readonly order?: number[];
  /** The baseline's channel that lies at the target's `channel`. */
  sourceOf(channel: number): number;
}

type Sample = ReturnType<typeof sampleBox>;

const WITHIN_BLOCKS: readonly { pattern: Pattern; words: string; sourceOf(at: number, size: number): number }[] = [
  { pattern: "reversed", words: "are reversed", sourceOf: (at, size) => size - 1 - at },
  { pattern: "halves_swapped", words: "have their halves swapped", sourceOf: (at, size) => (at + size / 2) % size },
  {
    pattern: "interleaved",
    words: "have their two halves interleaved",
    sourceOf: (at, size) => (at >> 1) + (at & 1) * (size / 2),
  },
  {
    pattern: "deinterleaved",
    words: "have their pairs split into two halves",
    sourceOf: (at, size) => ((2 * at) % size) + Number(2 * at >= size),
  },
];

/**
 * `channels_permuted`: the same reordering in every token. Its `pattern` is `reversed`, `halves_swapped`,
 * `interleaved`, `deinterleaved`, `heads_reordered` or `shuffled`.
 */
export function permutedChannels(subject: Subject): Work<Candidate[]> {
  return inEachMatrix(subject, (matrix) => channelCandidates(subject, matrix));
}

/** `rows_permuted`: the same for a weight's rows, as in the other rotary layout. */
export function* permutedRows(subject: Subject): Work<Candidate[]> {
  return subject.isWeight ? yield* rowCandidates(subject, 1) : [];
}

/** `rows_permuted`: the same tokens in another order, which no shift explains. */
export function* permutedTokens(subject: Subject): Work<Candidate[]> {
  return subject.isWeight ? [] : yield* rowCandidates(subject, subject.x.shape.length - 1);
}

/** The first `rowDims` dims count as rows, and take the place of the channels. */
function* rowCandidates(subject: Subject, rowDims: number): Work<Candidate[]> {
  const { x, y, isWeight, measured } = subject;
  const dims = indexes(x.shape.length);
  const groups = [[], dims.slice(rowDims), dims.slice(0, rowDims)];
  if (dims.length < 2) return [];
  const sides = { x: regroup(x, groups), y: regroup(y, groups) };
  const [tokenCount, channelCount] = [sizeOf(sides.x, 1), sizeOf(sides.x, 2)];
  if (tokenCount > MAX_PROFILE_LENGTH || (!isWeight && measured.count > MAX_TRANSPOSED_VALUES)) return [];
  const found = yield* channelCandidates(subject, {
    ...sides,
    sequenceLength: tokenCount,
    tokenCount,
    channelCount,
    hasTokens: false,
  });
  return found.flatMap(({ diagnosis }) => {
    if (diagnosis.kind !== "channels_permuted") return [];
    const description = diagnosis.description
      .replaceAll("channels", isWeight ? "rows" : "tokens")
      .replace("heads", "blocks");
    const hint = isWeight
      ? diagnosis.hint
      : "Usual causes: sequences in another order, or tokens that were sorted or dealt out and not put back.";
    return { diagnosis: { ...diagnosis, kind: "rows_permuted" as const, description, hint } };
  });
}

function* channelCandidates({ measured }: Subject, matrix: TokenMatrix): Work<Candidate[]> {
  const width = matrix.channelCount;
  if (width < 2 || width > MAX_BLOCK_VALUES) return [];
  const sample = sampleBox(matrix, (yield* profileTokens(matrix)).worst, SAMPLE_TOKENS, width);
  if (!keepsRowSums(sample)) return [];
  const errorOf = (sourceOf: Permutation["sourceOf"], rows: number): number =>
    sampleError(
      sample.xs,
      sample.ys.subarray(0, rows * width),
      (index) => index - (index % width) + sourceOf(index % width),
    );
  const sizes = indexes(width)
    .map((index) => width - index)
    .filter((size) => width % size === 0);
  const before = sampleError(sample.xs, sample.ys);
  // Each way is first tried on a few hundred values.
  const fewRows = Math.min(sample.rows, Math.ceil(256 / width));
  const named = minBy(
    sizes.flatMap((size) => namedPermutations(size, width)),
    ({ sourceOf }) => errorOf(sourceOf, fewRows),
  );
  const namedError = named ? errorOf(named.sourceOf, sample.rows) : Infinity;
  // A named pattern may undo a part of what a freer one undoes wholly.
  const free = namedError * 1000 > before ? freePermutation(sample, sizes) : undefined;
  const best = free && errorOf(free.sourceOf, sample.rows) * 2 < namedError ? free : named;
  if (!best || !(errorOf(best.sourceOf, sample.rows) * SAMPLE_GAIN < before)) return [];

  const sources = Int32Array.from(indexes(width), best.sourceOf);
  const totals = { squaredDiff: 0, energy: 0 };
  const addRows = (xs: Float64Array, ys: Float64Array): void => {
    let [squaredDiff, energy] = [0, 0];
    for (let start = 0; start < xs.length; start += width) {
      for (let channel = 0; channel < width; channel++) {
        const a = xs[start + (sources[channel] ?? 0)] ?? 0;
        const b = ys[start + channel] ?? 0;
        if (!Number.isFinite(a) && a === b) continue;
        squaredDiff += (a - b) * (a - b);
        energy += a * a + b * b;
      }
    }
    totals.squaredDiff += squaredDiff;
    totals.energy += energy;
  };
  yield* scanValues(matrix.x, matrix.y, addRows, { blockValues: width * Math.ceil(4096 / width) });
  const { sourceOf: _, ...found } = best;
  const cause = found.pattern.endsWith("interleaved")
    ? "the other rotary layout, in which each head's pairs lie side by side or in halves"
    : "heads, shards or fused parts that were joined in another order";
  const parameters = { ...found, hint: `Usual cause: ${cause}.` };
  const errorAfter = relativeError(totals.squaredDiff, totals.energy);
  return errorAfter >= 0
    ? [{ diagnosis: { kind: "channels_permuted", ...parameters, errorBefore: measured.relDiff, errorAfter } }]
    : [];
}

/** No reordering changes a token's sum, while errors of other kinds move it by about their own size. */
function keepsRowSums({ xs, ys, rows, width }: Sample): boolean {
  const differences = ys.map((value, index) => value - at(xs, index));
  const squaredSums = indexes(rows).map((row) => sumOf(differences.subarray(row * width, (row + 1) * width)) ** 2);
  return 2 * sumOf(squaredSums) < sumOf(differences.map((value) => value * value));
}

function namedPermutations(blockSize: number, width: number): Permutation[] {
  const usable = blockSize < 2 ? [] : WITHIN_BLOCKS.slice(0, blockSize % 2 === 0 && blockSize > 2 ? undefined : 1);
  return usable.map(({ pattern, words, sourceOf }) => ({
    pattern,
    blockSize,
    description: `its channels ${words}${blockSize < width ? ` within each ${blockSize}` : ""}`,
    sourceOf: (channel) => channel - (channel % blockSize) + sourceOf(channel % blockSize, blockSize),
  }));
}

/** Whole blocks, such as heads, in another order: the longest blocks that fit about as well as any. */
function freePermutation(sample: Sample, sizes: readonly number[]): Permutation | undefined {
  const { xs, ys, rows, width } = sample;
  let budget = ys.reduce((sum, value, index) => sum + (value - at(xs, index)) ** 2, 0) / SAMPLE_GAIN;
  let best: { blockSize: number; order: number[] } | undefined;
  for (const blockSize of sizes.filter(
    (size) => size < width && width / size <= MAX_BLOCKS && size * rows >= FEWEST_BLOCK_VALUES,
  )) {
    const matched = matchBlocks(sample, blockSize, budget);
    if (!matched) continue;
    best = { blockSize, order: matched.order };
    budget = matched.squaredDiff / SAMPLE_GAIN;
  }
  if (!best) return undefined;
  const { blockSize, order } = best;
  const listed = `${order.slice(0, 16).join(", ")}${order.length > 16 ? ", ..." : ""}`;
  return {
    ...best,
    pattern: blockSize > 1 ? "heads_reordered" : "shuffled",
    description: `its ${blockSize > 1 ? `heads of ${blockSize} channels` : "channels"} are in the order ${listed}`,
    sourceOf: (channel) => at(order, Math.floor(channel / blockSize)) * blockSize + (channel % blockSize),
  };
}

/** Gives each block of the target the nearest unclaimed block of the baseline, unless the errors add up to `budget`. */
function matchBlocks(
  { xs, ys, width }: Sample,
  size: number,
  budget: number,
): { order: number[]; squaredDiff: number } | undefined {
  const blocks = width / size;
  const claimed = new Uint8Array(blocks);
  const order: number[] = [];
  let squaredDiff = 0;
  for (let block = 0; block < blocks; block++) {
    let [nearest, least] = [-1, budget - squaredDiff];
    // Its own place is tried first, so that equal blocks stay where they are.
    for (let step = 0; step < blocks; step++) {
      const source = (block + step) % blocks;
      let distance = claimed[source] ? Infinity : 0;
      for (let row = 0; row < xs.length && distance < least; row += width) {
        for (let at = 0; at < size; at++)
          distance += ((xs[row + source * size + at] ?? 0) - (ys[row + block * size + at] ?? 0)) ** 2;
      }
      if (distance < least) [nearest, least] = [source, distance];
    }
    if (nearest < 0) return undefined;
    claimed[nearest] = 1;
    order.push(nearest);
    squaredDiff += least;
  }
  return { order, squaredDiff };
}
