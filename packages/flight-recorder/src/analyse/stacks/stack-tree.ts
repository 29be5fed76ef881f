import { at, distinctAscending, groupBy } from "@diag/stats";
import type { Frame } from "../../model/dump.ts";

/** A run of frames that the same ranks share, and where they part. */
export interface StackNode {
  readonly ranks: readonly number[];
  /** Outermost first. Empty for ranks whose stack ends where others go deeper. */
  readonly frames: readonly Frame[];
  /** Whether the ranks end here, apart from a larger number of others. */
  readonly odd: boolean;
  /** The fewest ranks first, since they are the ones to look at. */
  readonly children: readonly StackNode[];
}

export interface RankStack {
  readonly rank: number;
  /** Innermost first. */
  readonly frames: readonly Frame[];
}

/** Merges the stacks of many ranks into one tree. */
export function mergeStacks(stacks: readonly RankStack[]): StackNode[] {
  const sizes = [...groupBy(stacks, ({ frames }) => frames.map(keyOf).join("\n")).values()].map(({ length }) => length);
  return branches(
    stacks,
    0,
    sizes.reduce((most, size) => Math.max(most, size), 0),
  );
}

function branches(stacks: readonly RankStack[], depth: number, largestLeaf: number): StackNode[] {
  const keyAt = ({ frames }: RankStack, level: number): string => keyOf(frames.at(-1 - level));
  const nodes = [...groupBy(stacks, (stack) => keyAt(stack, depth)).values()].map((same): StackNode => {
    const [first = { rank: 0, frames: [] }] = same;
    let end = depth;
    while (end < first.frames.length && same.every((stack) => keyAt(stack, end) === keyAt(first, end))) end++;
    const children = same.some(({ frames }) => frames.length > end) ? branches(same, end, largestLeaf) : [];
    return {
      ranks: distinctAscending(same.map(({ rank }) => rank)),
      frames: first.frames.toReversed().slice(depth, end),
      odd: children.length === 0 && 2 * same.length <= largestLeaf,
      children,
    };
  });
  return nodes.sort((a, b) => a.ranks.length - b.ranks.length || at(a.ranks, 0) - at(b.ranks, 0));
}

// py-spy shortens paths, and hosts may keep the code in different folders.
function keyOf(frame: Frame | undefined): string {
  return frame ? `${frame.name} ${frame.filename.slice(frame.filename.lastIndexOf("/") + 1)}:${frame.line}` : "";
}
