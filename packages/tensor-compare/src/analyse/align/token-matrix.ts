import { axisNamed, type DimNames, tokenAxisOf } from "../../model/dims.ts";
import { indexes, sumOf } from "../../model/number-lists.ts";
import type { Pair } from "../../model/pair.ts";
import { regroup, sizeOf, type View } from "../../model/view.ts";

/** Two tensors of one shape, as [batch, sequence, channels]. Tokens are counted batch-major. */
export interface TokenMatrix {
  readonly x: View;
  readonly y: View;
  readonly sequenceLength: number;
  readonly tokenCount: number;
  readonly channelCount: number;
  /** False where the dims are named and none is a token dim, as in a weight. Its rows then stand in. */
  readonly hasTokens: boolean;
  /** Of sequences that lie end to end, as one of `sequenceLength`. */
  readonly lengths?: readonly number[] | undefined;
}

/** The likeliest reading first. Without dims, three are [batch, sequence, channels], and else tokens come first. */
export function tokenMatrices(
  views: Pair<View>,
  names: DimNames | undefined,
  lengths?: readonly number[],
): [TokenMatrix, ...TokenMatrix[]] {
  const { shape } = views.target;
  const read = (batch: readonly number[], sequence: readonly number[], hasTokens: boolean): TokenMatrix => {
    const groups = [
      batch,
      sequence,
      indexes(shape.length).filter((axis) => !batch.includes(axis) && !sequence.includes(axis)),
    ];
    const [x, y] = [regroup(views.baseline, groups), regroup(views.target, groups)];
    return {
      x,
      y,
      sequenceLength: sizeOf(y, 1),
      tokenCount: sizeOf(y, 0) * sizeOf(y, 1),
      channelCount: sizeOf(y, 2),
      hasTokens,
    };
  };
  const named = Math.max(tokenAxisOf(names), names?.findIndex((group) => group.join() === "b,s") ?? -1);
  if (lengths && shape.length > 1 && shape[0] === sumOf(lengths)) return [{ ...read([], [0], true), lengths }];
  if (named >= 0)
    return [
      read(
        [axisNamed(names, "b")].filter((axis) => axis >= 0),
        [named],
        true,
      ),
    ];
  if (shape.length === 0) return [read([], [], false)];
  const unknown = !names || names.every(([name = ""]) => /^dim\d+$/.test(name));
  const first =
    shape.length === 2
      ? 0
      : Math.max(
          0,
          shape.findIndex((size) => size > 1),
        );
  const plain = read(indexes(first), [first], unknown);
  const rest = shape.length - first;
  if (!unknown || rest === 2) return [plain];
  if (rest === 1) return [plain, read([], [], false)];
  const batched = read(indexes(first + 1), [first + 1], true);
  return shape.length === 3 ? [batched, plain] : [plain, batched];
}

/** Each token's sequence and its position there, which doesn't count padding, and the longest sequence's length. */
export function placesOf({ lengths, sequenceLength, tokenCount }: TokenMatrix) {
  const [sequences, positions] = [new Int32Array(tokenCount), new Int32Array(tokenCount)];
  let [sequence, position, length] = [0, 0, 0];
  for (let token = 0; token < tokenCount; token++) {
    while (position >= (lengths?.[sequence] ?? sequenceLength)) [sequence, position] = [sequence + 1, 0];
    sequences[token] = sequence;
    positions[token] = position++;
    length = Math.max(length, position);
  }
  return { sequences, positions, length };
}
