import type { Job } from "../model/job.ts";
import type { Situation } from "./collective-waits.ts";
import { type Doubt, placeOf } from "./verdict.ts";
import type { WaitGraph } from "./wait-graph.ts";

/** Says what is stuck among the waiting ranks that lead to none of `roots`. */
export function findLooseEnds({ rollCall: { job } }: Situation, graph: WaitGraph, roots: ReadonlySet<number>): Doubt[] {
  const explained = new Set([...roots, ...graph.upstream(roots).flatMap(({ wait }) => wait.waiters)]);
  const waits = graph.waits.filter(({ waiters }) => waiters.some((rank) => !explained.has(rank)));
  const ends = waits.filter(({ blockers, waiters }) => {
    const own = new Set(waiters);
    return blockers.every(({ rank }) => own.has(rank));
  });

  const doubts = ends.map((wait): Doubt => {
    const place = placeOf(wait);
    if (wait.blockers.length > 0)
      return { question: "missing_dumps", suspects: wait.blockers.map(({ rank }) => rank), place };
    if (!wait.open) return { question: "all_arrived", suspects: wait.waiters, place };
    const isFirstUse = wait.census?.seq === 1;
    if (wait.kind === "collective" && !isFirstUse && !job.worldSizeKnown) {
      return { question: "hidden_member", suspects: [job.ranks.length, ...unreadRanks(job)], place };
    }
    // Whoever it waits for is waiting too, so the ranks that wait for it may close a cycle.
    const behind = graph.upstream(wait.waiters).flatMap((link) => link.wait.waiters);
    return {
      question: wait.kind === "collective" ? "hidden_member" : "unrecorded_transfers",
      suspects: [...wait.waiters, ...behind],
      place,
    };
  });

  const endRanks = ends.flatMap(({ waiters }) => waiters);
  for (const rank of [...endRanks, ...graph.upstream(endRanks).flatMap(({ wait }) => wait.waiters)])
    explained.add(rank);
  const rest = new Set(waits.flatMap(({ waiters }) => waiters).filter((rank) => !explained.has(rank)));
  for (const cycle of graph.cycles(rest, ["sure", "queued", "likely", "maybe"])) {
    const [wait] = graph.waitsOf(cycle[0] ?? 0);
    doubts.push({ question: "possible_deadlock", suspects: cycle, place: wait && placeOf(wait) });
  }
  return doubts;
}

function unreadRanks({ ranks }: Job): number[] {
  return ranks.filter(({ recordings }) => recordings.length === 0).map(({ rank }) => rank);
}
