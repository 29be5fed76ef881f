import { compareNames } from "../model/collections.ts";
import { type Blame, placeOf } from "./verdict.ts";
import type { WaitGraph } from "./wait-graph.ts";

/** Finds the wait cycles among `ranks`, the waiting ranks that nothing else has convicted. */
export function findDeadlocks(graph: WaitGraph, ranks: ReadonlySet<number>): Blame[] {
  return graph.cycles(ranks, ["sure", "queued", "likely"]).flatMap((cycle): Blame[] => {
    const members = new Set(cycle);
    const waits = [...new Set(cycle.flatMap((rank) => graph.waitsOf(rank)))];
    // A send that was posted early only looks like a cycle, while its ranks wait for somebody else.
    const waitsOutside = waits.some(({ blockers }) => blockers.some(({ rank }) => !members.has(rank)));
    if (graph.cycles(members, waitsOutside ? ["sure"] : ["sure", "queued"]).length === 0) return [];
    const [first] = waits.sort(
      (a, b) => Number(!a.census) - Number(!b.census) || compareNames(a.group?.name ?? "", b.group?.name ?? ""),
    );
    if (!first) return [];
    const assumes = waits.some(({ failed }) => failed) ? "final_state" : undefined;
    return [{ cause: "order_deadlock", culprits: cycle, place: placeOf(first), blocks: true, assumes }];
  });
}
