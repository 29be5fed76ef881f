import { type Judgement, placeOf } from "../analyse/verdict/verdict.ts";
import type { Wait, WaitGraph } from "../analyse/waits/wait-graph.ts";
import { compareNames } from "../model/compare-names.ts";
import { agree, capitalize } from "../model/wording.ts";
import { adding, faultyRanks, type Rule } from "./rule.ts";

export const DEADLOCKS: Rule<"order_deadlock" | "possible_deadlock"> = {
  explanations: {
    order_deadlock: {
      summary: ({ who }) => `${capitalize(who)} wait for each other: they issued their operations in different orders.`,
      advice: "Make all ranks use the groups in the same order. Compare the calls at which the culprits wait.",
    },
    possible_deadlock: {
      summary: ({ who, ranks }) =>
        `${capitalize(who)} ${agree(ranks, "seems", "seem")} to be on a wait cycle, but too few entries survive to tell that from a stuck GPU.`,
      advice: "Whole dumps that include finished entries, from a larger TORCH_FR_BUFFER_SIZE, would settle it.",
    },
  },
  check(inquiry) {
    const [{ states }, faulty] = [inquiry.situation, faultyRanks(inquiry)];
    const waiting = [...states.keys()].filter((rank) => states[rank]?.kind === "waiting" && !faulty.has(rank));
    return adding(inquiry, findDeadlocks(inquiry.graph, new Set(waiting)));
  },
};

/** Finds the wait cycles among `ranks`, the waiting ranks that nothing else has convicted. */
function findDeadlocks(graph: WaitGraph, ranks: ReadonlySet<number>): Judgement {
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
