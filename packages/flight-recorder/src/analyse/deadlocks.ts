import { compareNames } from "../model/compare-names.ts";
import { type Judgement, placeOf } from "./verdict.ts";
import type { Wait, WaitGraph } from "./wait-graph.ts";

/** Finds the wait cycles among `ranks`, the waiting ranks that nothing else has convicted. */
export function findDeadlocks(graph: WaitGraph, ranks: ReadonlySet<number>): Judgement {
  const { blames, doubts }: Judgement = { blames: [], doubts: [] };
  const waitsOf = (cycle: readonly number[]): Wait[] => [...new Set(cycle.flatMap((rank) => graph.waitsOf(rank)))];
  for (const likely of graph.cycles(ranks, ["sure", "queued", "likely"])) {
    const members = new Set(likely);
    // A send that was posted early only looks like a cycle, while its ranks wait for somebody else.
    const waitsOutside = waitsOf(likely).some(({ blockers }) => blockers.some(({ rank }) => !members.has(rank)));
    const certain = graph
      .cycles(members, ["sure", "queued"])
      .filter((cycle) => !waitsOutside || graph.cycles(new Set(cycle), ["sure"]).length > 0);
    for (const culprits of certain) {
      const waits = waitsOf(culprits).sort(collectivesFirst);
      const assumes = waits.some(({ failed }) => failed) ? "final_state" : undefined;
      if (waits[0]) blames.push({ cause: "order_deadlock", culprits, place: placeOf(waits[0]), blocks: true, assumes });
    }
    if (certain.length > 0) doubts.push({ question: "possible_deadlock", suspects: likely, place: undefined });
  }
  return { blames, doubts };
}

function collectivesFirst(a: Wait, b: Wait): number {
  return Number(!a.census) - Number(!b.census) || compareNames(a.group?.name ?? "", b.group?.name ?? "");
}
