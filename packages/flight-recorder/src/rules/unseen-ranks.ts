import { groupBy } from "@diag/stats";
import { ASK_STACKS } from "../analyse/verdict/explanations.ts";
import { type Blame, type Doubt, type Judgement, placeOf } from "../analyse/verdict/verdict.ts";
import type { Situation } from "../analyse/waits/collective-waits.ts";
import type { Wait, WaitGraph } from "../analyse/waits/wait-graph.ts";
import type { Group } from "../model/job.ts";
import { agree, capitalize } from "../model/wording.ts";
import { adding, faultyRanks, type Rule } from "./rule.ts";

/**
 * `unresponsive`: a collective waits for a rank that has no dump, or is frozen. `missing_dumps` is open where the ranks
 * that are waited for have no whole dump, and may be waiting themselves.
 */
export const UNSEEN_RANKS: Rule<"unresponsive" | "missing_dumps"> = {
  explanations: {
    unresponsive: {
      summary: ({ who, what, ranks, detail }) =>
        `${capitalize(who)} ${detail ?? `${agree(ranks, "gives", "give")} no sign of life, and ${what} waits for ${agree(ranks, "it", "them")}`}.`,
      advice:
        "The process is frozen or dead. Look at its log, and at its host for an out-of-memory kill or a failed device.",
    },
    missing_dumps: {
      summary: ({ who, what, ranks }) =>
        `The ${what} may wait for ${who}, whose ${agree(ranks, "state is", "states are")} not on record.`,
      advice: `A whole, current dump of each suspect would settle it, or its stack: ${ASK_STACKS}.`,
    },
  },
  check: (inquiry) => adding(inquiry, judgeUnseenRanks(inquiry.situation, inquiry.graph, [...faultyRanks(inquiry)])),
};

/**
 * Judges the ranks that others wait for and whose own state is unknown. One is the culprit when it is the only member
 * missing from a collective, and could not itself be waiting for another fault. `faulty` are the ranks convicted so far.
 */
function judgeUnseenRanks(situation: Situation, graph: WaitGraph, faulty: readonly number[]): Judgement {
  const { rollCall, states } = situation;
  const { job } = rollCall;
  const awaited = job.ranks.filter(({ rank }) => states[rank]?.kind === "unknown" && graph.waitsOn(rank).length > 0);
  if (awaited.length === 0) return { blames: [], doubts: [] };
  const idle = [...states.keys()].filter((rank) => states[rank]?.kind === "idle");
  const rootsBehind = graph.rootsBehind([...faulty, ...idle, ...awaited.map(({ rank }) => rank)]);
  const troubles = new Map(
    job.groups.map((group) => [group, new Set(group.members.flatMap((rank) => rootsBehind.get(rank) ?? []))]),
  );
  const lacking = job.groups.filter((group) => situation.hidden.mayLackMembers(group));

  const mayWaitElsewhere = (rank: number): boolean => {
    // Everyone meets in the default group, but only after the collective that this rank has not reached.
    const meetsEarly = (group: Group): boolean =>
      !group.isDefault ||
      group.hasTransfers ||
      situation.mismatches.some((found) => found.blocks && found.group === group);
    const groups = [
      ...rollCall.groupsOf(rank).filter(meetsEarly),
      ...lacking.filter((group) => situation.hidden.mayHold(group, rank)),
    ];
    return groups.some((group) => {
      const roots = troubles.get(group) ?? new Set();
      return roots.size > Number(roots.has(rank));
    });
  };

  const doubts: Doubt[] = [];
  const convicted: { rank: number; wait: Wait; frozen: boolean }[] = [];
  for (const { rank, observation } of awaited) {
    const waits = graph
      .waitsOn(rank)
      .toSorted((a, b) => (a.group?.members.length ?? Infinity) - (b.group?.members.length ?? Infinity));
    const sole = waits.find(
      ({ kind, presumed }) => presumed === rank && (kind === "collective" || observation?.silence === "gone"),
    );
    const frozen = observation?.silence === "frozen";
    const wait = sole ?? waits[0];
    if (!wait) continue;
    // A running rank whose reply was slow or unreadable has still given a sign of life.
    const answers = observation !== undefined && observation.silence === undefined;
    if (frozen || (sole && !answers && !mayWaitElsewhere(rank))) convicted.push({ rank, wait, frozen });
    else doubts.push({ question: "missing_dumps", suspects: [rank], place: placeOf(wait) });
  }
  const blames = [...groupBy(convicted, ({ wait }) => wait)].map(([wait, same]): Blame => {
    const culprits = same.map(({ rank }) => rank);
    const frozen = same.every((culprit) => culprit.frozen);
    // What is left of a cut dump may still show that the collective was never issued.
    const cause =
      !frozen && culprits.every((rank) => wait.census?.behind.includes(rank)) ? "not_issued" : "unresponsive";
    return { cause, culprits, place: placeOf(wait), blocks: true, assumes: frozen ? undefined : "sole_missing" };
  });
  return { blames, doubts };
}
