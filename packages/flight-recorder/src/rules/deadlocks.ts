import { distinctAscending, groupBy } from "@diag/stats";
import { placeOfStack } from "../analyse/logs/places.ts";
import { type Judgement, placeOf } from "../analyse/verdict/verdict.ts";
import type { Wait, WaitGraph } from "../analyse/waits/wait-graph.ts";
import { compareNames } from "../model/compare-names.ts";
import { callAt } from "../model/dump.ts";
import { agree, capitalize } from "../model/wording.ts";
import { adding, faultyRanks, type Rule } from "./rule.ts";

/**
 * `order_deadlock`: a rank is on a wait cycle, and not at the call in which most ranks wait. `possible_deadlock` is
 * open where too few entries survive to tell.
 */
export const DEADLOCKS: Rule<"order_deadlock" | "possible_deadlock"> = {
  explanations: {
    order_deadlock: {
      summary: ({ who, ranks, detail }) =>
        detail
          ? `${capitalize(who)} went into another operation than most ranks, which wait in ${detail}. Now ${agree(ranks, "it waits", "they wait")} for them, and they for ${agree(ranks, "it", "them")}.`
          : `${capitalize(who)} wait for each other: they issued their operations in different orders.`,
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
    return adding(inquiry, findDeadlocks(inquiry.graph, new Set(waiting), states.length));
  },
};

/** Finds the wait cycles among `ranks`, the waiting ranks that nothing else has convicted. */
function findDeadlocks(graph: WaitGraph, ranks: ReadonlySet<number>, worldSize: number): Judgement {
  const { blames, doubts }: Judgement = { blames: [], doubts: [] };
  const waitsOf = (cycle: readonly number[]): Wait[] => [...new Set(cycle.flatMap((rank) => graph.waitsOf(rank)))];
  const usual = usualCall(graph, worldSize);
  for (const likely of graph.cycles(ranks, ["sure", "queued", "likely"])) {
    const members = new Set(likely);
    // A send that was posted early only looks like a cycle, while its ranks wait for somebody else.
    const waitsOutside = waitsOf(likely).some(({ blockers }) => blockers.some(({ rank }) => !members.has(rank)));
    const certain = graph
      .cycles(members, ["sure", "queued"])
      .filter((cycle) => !waitsOutside || graph.cycles(new Set(cycle), ["sure"]).length > 0);
    for (const cycle of certain) {
      const odd = cycle.filter((rank) => !usual?.ranks.includes(rank));
      const culprits = odd.length > 0 ? odd : cycle;
      const waits = waitsOf(culprits).sort(collectivesFirst);
      const assumes = waitsOf(cycle).some(({ failed }) => failed) ? "final_state" : undefined;
      const detail = culprits.length < cycle.length ? usual?.name : undefined;
      if (waits[0])
        blames.push({ cause: "order_deadlock", culprits, place: placeOf(waits[0]), blocks: true, assumes, detail });
    }
    if (certain.length > 0)
      doubts.push({
        question: "possible_deadlock",
        suspects: likely.filter((rank) => !certain.some((cycle) => cycle.includes(rank))),
        place: undefined,
      });
  }
  return { blames, doubts };
}

/** The call in which more than half of all ranks wait. A rank on a cycle that did as they did is a victim. */
function usualCall({ waits }: WaitGraph, worldSize: number): { name: string; ranks: number[] } | undefined {
  // Ranks of different groups are at the same call if they made it from the same line.
  const callOf = (wait: Wait): unknown => {
    const place =
      wait.entry && wait.kind === "collective" ? placeOfStack(callAt(wait.entry.dump, wait.entry.index).frames) : "";
    return place === "" ? wait : `${wait.name} ${place}`;
  };
  return [...groupBy(waits, callOf).values()]
    .map((same) => ({ name: same[0].name, ranks: distinctAscending(same.flatMap(({ waiters }) => waiters)) }))
    .find(({ ranks }) => 2 * ranks.length > worldSize);
}

function collectivesFirst(a: Wait, b: Wait): number {
  return Number(!a.census) - Number(!b.census) || compareNames(a.group?.name ?? "", b.group?.name ?? "");
}
