import { at } from "@diag/stats";
import { formatRanges } from "@diag/terminal";
import type { TokenMatrix } from "../../analyse/align/token-matrix.ts";
import { indexesWhere, inEachMatrix, largestOf, type Subject, toRanges } from "../../analyse/faults/subject.ts";
import { scanRows } from "../../analyse/numerics/error-profile.ts";
import { relativeError } from "../../analyse/numerics/measure.ts";
import type { Candidate } from "../../model/diagnosis.ts";
import { otherSide, type SideName } from "../../model/pair.ts";
import type { Work } from "../../model/work.ts";

// A row or column that lost less than this share of what the worst one lost holds only values that rounded to 0.
const LEAST_LOSS = 1e-3;
// Zeros that fill less of their tokens and channels than this are scattered, as by dropout, and are no region.
const LEAST_DENSITY = 0.8;

/** `zeroed`: a block of tokens and channels is 0 on one side. */
export function zeroedRegion(subject: Subject): Work<Candidate[]> {
  return inEachMatrix(subject, (matrix) => zeroedCandidates(subject, matrix, 0));
}

/**
 * `zeroed`, where the target is a sum, whose rounded addends leave a few roundings of a typical value in place of 0.
 */
export function* cancelledRegion(subject: Subject): Work<Candidate[]> {
  const { y, measured, floor } = subject;
  const residue = 4 * Math.sqrt((floor * measured.totals.x.energy) / measured.count);
  return y.computed ? yield* inEachMatrix(subject, (matrix) => zeroedCandidates(subject, matrix, residue)) : [];
}

/** Magnitudes up to `residue` count as 0. */
function* zeroedCandidates({ measured }: Subject, matrix: TokenMatrix, residue: number): Work<Candidate[]> {
  const isZero = (value = NaN): boolean => Math.abs(value) <= residue;
  const side: SideName | undefined = isZero(measured.maxAt?.y)
    ? "target"
    : isZero(measured.maxAt?.x)
      ? "baseline"
      : undefined;
  if (!side) return [];
  const { tokenCount, channelCount } = matrix;
  const found = { kind: "zeroed" as const, side, errorBefore: measured.relDiff };
  if (measured.totals[side === "target" ? "y" : "x"].largestMagnitude <= residue) {
    const description = `it is all zeros in the ${side}, and not in the ${otherSide(side)}`;
    return [
      {
        diagnosis: {
          ...found,
          count: measured.count,
          whole: true,
          tokens: [[0, tokenCount - 1]],
          channels: [[0, channelCount - 1]],
          description,
          errorAfter: 0,
        },
      },
    ];
  }
  const [sound, zeroed] = side === "target" ? [matrix.x, matrix.y] : [matrix.y, matrix.x];
  const [rowLoss, columnLoss] = [new Float64Array(tokenCount), new Float64Array(channelCount)];
  let keptDiff = 0;
  let keptEnergy = 0;
  yield* scanRows(sound, zeroed, channelCount, (xs, ys, from, to, row, firstColumn) => {
    let [lost, squaredDiff, energy] = [0, 0, 0];
    for (let at = from, column = firstColumn; at < to; at++, column++) {
      const a = xs[at] ?? 0;
      const b = ys[at] ?? 0;
      if (Math.abs(b) <= residue) {
        lost += a * a;
        columnLoss[column] = (columnLoss[column] ?? 0) + a * a;
      } else if (Number.isFinite(a)) {
        squaredDiff += (a - b) * (a - b);
        energy += a * a + b * b;
      }
    }
    rowLoss[row] = (rowLoss[row] ?? 0) + lost;
    keptDiff += squaredDiff;
    keptEnergy += energy;
  });
  const errorAfter = relativeError(keptDiff, keptEnergy);
  if (errorAfter > measured.relDiff / 2) return [];

  const [rowLimit, columnLimit] = [LEAST_LOSS * largestOf(rowLoss), LEAST_LOSS * largestOf(columnLoss)];
  const tokens = indexesWhere(rowLoss, (loss) => loss > rowLimit);
  const lossy = indexesWhere(columnLoss, (loss) => loss > columnLimit);
  const nonzero = new Float64Array(channelCount);
  yield* scanRows(zeroed, zeroed, channelCount, (values, _, from, to, row, firstColumn) => {
    if (!((rowLoss[row] ?? 0) > rowLimit)) return;
    for (let at = from, column = firstColumn; at < to; at++, column++)
      if (Math.abs(values[at] ?? 0) > residue) nonzero[column] = (nonzero[column] ?? 0) + 1;
  });
  const strays = lossy.reduce((sum, column) => sum + at(nonzero, column), 0);
  if (strays > (1 - LEAST_DENSITY) * tokens.length * lossy.length) return [];
  // A channel whose values were small anyway belongs to the region too.
  const channels = indexesWhere(columnLoss, (loss, column) => loss > columnLimit || nonzero[column] === 0);
  const where = [
    ...(tokens.length < tokenCount ? [`${matrix.hasTokens ? "token" : "row"} ${formatRanges(tokens)}`] : []),
    ...(channels.length < channelCount ? [`channel ${formatRanges(channels)}`] : []),
  ];
  const description = `the ${side} is zero ${where.length > 0 ? `at ${where.join(", ")}` : "nearly everywhere"}`;
  const region = {
    count: tokens.length * channels.length - strays,
    whole: false,
    tokens: toRanges(tokens),
    channels: toRanges(channels),
  };
  return [{ diagnosis: { ...found, ...region, description, errorAfter } }];
}
