import { groupBy } from "@diag/stats";
import { quotesOf, victimsIn } from "../analyse/logs/quotes.ts";
import type { Judgement } from "../analyse/verdict/verdict.ts";
import type { Timeout } from "../model/testimony.ts";
import { capitalize } from "../model/wording.ts";
import { openTestimony, placeOfTimeout } from "./logged.ts";
import { adding, type Rule } from "./rule.ts";

// Transfers and batches are numbered apart on each rank.
const UNCOMPARABLE = /SEND|RECV|^COALESCED/;
// The others may differ in size from member to member.
const EVEN_OPERATIONS = /^(ALLREDUCE|BROADCAST|_ALLGATHER_BASE|_REDUCE_SCATTER_BASE)$/;

const CHECKS = [
  ["op_mismatch", ({ operation }: Timeout) => operation],
  ["size_mismatch", ({ operation, sizes }: Timeout) => (EVEN_OPERATIONS.test(operation) ? String(sizes) : "")],
] as const;

/** Members that timed out in one collective of one group, and disagree about what it was. */
export const LOGGED_MISMATCHES: Rule<"logged_tie"> = {
  explanations: {
    logged_tie: {
      summary: ({ who, what }) => `${capitalize(who)} disagree about ${what}, and the logs show no majority.`,
      advice: "Compare the sides' calls with the source, or add the logs of the group's other members.",
    },
  },
  check(inquiry) {
    const testimony = openTestimony(inquiry);
    if (!testimony) return inquiry;
    const votes = [...testimony.accounts]
      .flatMap(([rank, { timeouts }]) => timeouts.slice(0, 1).map((timeout) => ({ rank, timeout })))
      .filter(({ timeout }) => timeout.group && !UNCOMPARABLE.test(timeout.operation));
    const found: Judgement = { blames: [], doubts: [] };
    for (const members of groupBy(votes, ({ timeout }) => `${timeout.group?.name} ${timeout.seq}`).values()) {
      // Groups that were split from one can share a name, and then their ranks within repeat.
      if (new Set(members.map(({ timeout }) => timeout.groupRank)).size < members.length) continue;
      const sidesBy = (keyOf: (timeout: Timeout) => string): (typeof members)[] =>
        [...groupBy(members, ({ timeout }) => keyOf(timeout)).values()].sort((a, b) => b.length - a.length);
      const [cause, keyOf] = CHECKS.find(([, key]) => sidesBy(key).length > 1) ?? [];
      const [largest, second, ...rest] = keyOf ? sidesBy(keyOf) : [];
      if (!cause || !largest || !second) continue;
      const [usual, odd] = [largest, [second, ...rest].flat()].map((side) => side.map(({ rank }) => rank)) as [
        number[],
        number[],
      ];
      const evidence = [...quotesOf(odd, testimony), ...quotesOf(usual.slice(0, 1), testimony)];
      const [place, logged] = [
        placeOfTimeout(largest[0].timeout),
        { evidence, detail: second[0].timeout.operation, victims: victimsIn(testimony) },
      ];
      // Members whose lines are not here could outvote those that are.
      const unheard = Math.max(...members.map(({ timeout }) => timeout.groupRank)) + 1 - members.length;
      if (largest.length > second.length + unheard && testimony.isWhole)
        found.blames.push({ cause, culprits: odd, place, blocks: true, logged });
      else found.doubts.push({ question: "logged_tie", suspects: [...usual, ...odd], place, logged });
    }
    return found.blames.length > 0 ? { ...inquiry, ...found } : adding(inquiry, found);
  },
};
