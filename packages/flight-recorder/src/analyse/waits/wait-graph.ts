// Who waits for whom. Rank 2 never issued the all_reduce of its pair, and so holds up the world's barrier too:
//
//   ranks 0, 1 --> [barrier] --> ranks 2, 3        rank 3 --> [all_reduce in {2, 3}] --> rank 2
//
// The barrier lacks both 2 and 3, but 3 is itself waiting, so all paths end at rank 2. `upstream([2])` gives both
// waits at depth 1. Had rank 2 gone into an all_gather in {0, 2} instead, no path would end, and `cycles` would give
// {0, 2, 3}. Rank 1 waits for that cycle, but nobody waits for rank 1, so it is only a victim.
import { getOrSet } from "@diag/stats";
import type { EntryRef } from "../../model/dump.ts";
import type { Group } from "../../model/job.ts";
import type { Census } from "../states/roll-call.ts";

/**
 * How well the dumps show that a rank holds up a wait:
 * - `sure`: it has not issued the operation, or has it queued behind another collective.
 * - `queued`: it has it queued behind a send or receive, which may run beside it.
 * - `likely`: it has nothing unfinished that matches, and might also have finished its part.
 * - `maybe`: too little is known of it, or of whether it takes part.
 */
export type Certainty = "sure" | "queued" | "likely" | "maybe";

export interface Blocker {
  readonly rank: number;
  readonly certainty: Certainty;
}

/** One operation that ranks are stuck in. Ranks point to waits and waits to ranks, which keeps the graph linear. */
export interface Wait {
  readonly kind: "collective" | "transfer" | "call";
  /** Such as "all_reduce". */
  readonly name: string;
  readonly group: Group | undefined;
  readonly census?: Census;
  /** A waiter's entry. */
  readonly entry: EntryRef | undefined;
  readonly waiters: readonly number[];
  readonly blockers: readonly Blocker[];
  /** Whether whoever holds it up is out of sight: an unrecorded peer, or a member that no entry shows. */
  readonly open: boolean;
  /** The one blocker short of `sure` that the evidence leaves no alternative to. */
  readonly presumed?: number | undefined;
  /** Whether the waiters have given up on it already. */
  readonly failed?: boolean;
}

/** A wait, and the ranks through which it leads to where the search began. */
export interface Link {
  readonly wait: Wait;
  readonly awaited: readonly number[];
  /** 1 for a wait on those ranks themselves. */
  readonly depth: number;
}

export class WaitGraph {
  readonly waits: readonly Wait[];
  private readonly byWaiter = new Map<number, Wait[]>();
  private readonly byBlocker = new Map<number, Wait[]>();

  constructor(waits: readonly Wait[]) {
    this.waits = waits;
    for (const wait of waits) {
      for (const rank of wait.waiters) getOrSet(this.byWaiter, rank, () => []).push(wait);
      for (const { rank } of wait.blockers) getOrSet(this.byBlocker, rank, () => []).push(wait);
    }
  }

  waitsOf(rank: number): readonly Wait[] {
    return this.byWaiter.get(rank) ?? [];
  }

  waitsOn(rank: number): readonly Wait[] {
    return this.byBlocker.get(rank) ?? [];
  }

  /** Every wait that leads to `roots`, nearest first. The search does not go on through the ranks in `stops`. */
  upstream(roots: Iterable<number>, stops: ReadonlySet<number> = new Set()): Link[] {
    const links: Link[] = [];
    const seenRanks = new Set(roots);
    const seenWaits = new Set<Wait>();
    for (let level = [...seenRanks], depth = 1; level.length > 0; depth++) {
      const awaited = new Map<Wait, number[]>();
      for (const rank of level) {
        for (const wait of this.waitsOn(rank)) if (!seenWaits.has(wait)) getOrSet(awaited, wait, () => []).push(rank);
      }
      level = [];
      for (const [wait, ranks] of awaited) {
        seenWaits.add(wait);
        links.push({ wait, awaited: ranks, depth });
        for (const rank of wait.waiters) {
          if (!seenRanks.has(rank) && !stops.has(rank)) level.push(rank);
          seenRanks.add(rank);
        }
      }
    }
    return links;
  }

  /** For each rank, up to two of the `roots` that it is or waits for: enough to tell whether any one is its only one. */
  rootsBehind(roots: Iterable<number>): Map<number, number[]> {
    const byRank = new Map<number, number[]>();
    const byWait = new Map<Wait, number[]>();
    const accepts = (held: number[], root: number): boolean =>
      held.length < 2 && !held.includes(root) && held.push(root) > 0;
    const queue = [...roots].map((root) => ({ rank: root, root }));
    for (const { rank, root } of queue) {
      if (
        !accepts(
          getOrSet(byRank, rank, () => []),
          root,
        )
      )
        continue;
      for (const wait of this.waitsOn(rank)) {
        if (
          !accepts(
            getOrSet(byWait, wait, () => []),
            root,
          )
        )
          continue;
        for (const waiter of wait.waiters) queue.push({ rank: waiter, root });
      }
    }
    return byRank;
  }

  /** The sets of two or more of `ranks` in which each waits for every other, by edges of the given certainties. */
  cycles(ranks: ReadonlySet<number>, certainties: readonly Certainty[]): number[][] {
    const next = (node: number | Wait): readonly (number | Wait)[] =>
      typeof node === "number"
        ? this.waitsOf(node)
        : node.blockers
            .filter(({ rank, certainty }) => ranks.has(rank) && certainties.includes(certainty))
            .map(({ rank }) => rank);
    return stronglyConnected<number | Wait>(ranks, next)
      .map((nodes) => nodes.filter((node) => typeof node === "number"))
      .filter((members) => members.length > 1);
  }
}

/** Tarjan's algorithm, with its own stack, since a pipeline of thousands of ranks would overflow the call stack. */
function stronglyConnected<Node>(starts: Iterable<Node>, next: (node: Node) => readonly Node[]): Node[][] {
  const components: Node[][] = [];
  // A node's position in `unassigned`, or Infinity once it has its component.
  const positions = new Map<Node, number>();
  const unassigned: Node[] = [];
  const path: { position: number; lowest: number; successors: Iterator<Node, undefined> }[] = [];
  const enter = (node: Node): void => {
    const position = unassigned.push(node) - 1;
    positions.set(node, position);
    path.push({ position, lowest: position, successors: next(node).values() });
  };
  for (const start of starts) {
    if (!positions.has(start)) enter(start);
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const { done, value: successor } = top.successors.next();
      if (!done) {
        const position = positions.get(successor);
        if (position === undefined) enter(successor);
        else top.lowest = Math.min(top.lowest, position);
        continue;
      }
      path.pop();
      const parent = path.at(-1);
      if (parent) parent.lowest = Math.min(parent.lowest, top.lowest);
      if (top.lowest < top.position) continue;
      const component = unassigned.splice(top.position);
      for (const node of component) positions.set(node, Infinity);
      components.push(component);
    }
  }
  return components;
}
