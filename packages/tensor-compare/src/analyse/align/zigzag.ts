// With n ranks, context parallelism cuts a sequence into 2n chunks and gives rank r chunks r and 2n-1-r.
// Packed sequences are each cut on their own, and every rank may pad its tokens at the end.
// Two ranks hold 0 3 and 1 2. Side by side that is 0 3 1 2, so the natural order lies at places 0, 2, 3, 1.
import { DiagError } from "@diag/calls";
import { indexes, sumOf } from "../../model/number-lists.ts";
import { join, type Segment, sizeOf, type View } from "../../model/view.ts";

/** Each rank's share of each sequence. */
export function lengthsPerRank(lengths: readonly number[], ranks: number): number[] {
  return lengths.map((length) => divideEvenly(length, ranks, `over ${ranks} ranks`));
}

/** Joins ranks sequence by sequence, with all the padding last. */
export function concatPacked(axis: number, parts: readonly [View, ...View[]], shares: readonly number[]): View {
  const segments: Segment[] = [];
  let start = 0;
  for (const length of shares) {
    for (const source of parts) segments.push({ source, start, length });
    start += length;
  }
  for (const source of parts) segments.push({ source, start, length: paddingOf(source, axis, start) });
  return join(axis, segments, parts[0]);
}

/** Puts the chunks of each sequence in their natural order. Padding stays where it is. */
export function undoZigzag(source: View, axis: number, ranks: number, lengths: readonly number[]): View {
  const order = [...indexes(ranks).map((rank) => 2 * rank), ...indexes(ranks).map((rank) => 2 * (ranks - rank) - 1)];
  const padding = paddingOf(source, axis, sumOf(lengths));
  const segments: Segment[] = [];
  let start = 0;
  for (const length of lengths) {
    const chunk = divideEvenly(length, 2 * ranks, `into ${2 * ranks} zigzag chunks`);
    for (const position of order) segments.push({ source, start: start + position * chunk, length: chunk });
    start += length;
  }
  return join(axis, [...segments, { source, start, length: padding }], source);
}

function paddingOf(view: View, axis: number, tokens: number): number {
  if (tokens <= sizeOf(view, axis)) return sizeOf(view, axis) - tokens;
  throw new DiagError(
    "token_layout",
    `the sequence lengths need ${tokens} tokens, but the tensor has ${sizeOf(view, axis)}`,
  );
}

function divideEvenly(length: number, pieces: number, how: string): number {
  if (length >= 0 && length % pieces === 0) return length / pieces;
  throw new DiagError("token_layout", `a sequence of ${length} tokens does not divide ${how}`);
}
