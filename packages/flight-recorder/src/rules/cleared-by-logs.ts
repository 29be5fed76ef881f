import type { Blame } from "../analyse/verdict/verdict.ts";
import { blockingCall } from "../model/frames.ts";
import { hasTimedOut } from "../model/testimony.ts";
import { adding, type Rule } from "./rule.ts";

/** A rank in one of Gloo's sends or receives looks idle in its dump. Its log or its stack shows that it only waited. */
export const CLEARED_BY_LOGS: Rule = {
  explanations: {},
  check(inquiry) {
    const { testimony } = inquiry.situation.rollCall.job;
    if (!testimony?.hasGlobalRanks) return inquiry;
    const hasWaited = (rank: number): boolean => {
      const account = testimony.accounts.get(rank);
      return account !== undefined && (hasTimedOut(account) || blockingCall(account.stack?.frames ?? []) !== undefined);
    };
    // Where Gloo counts a group's transfers, the dumps have shown that the peers made all of theirs.
    const isAlone = ({ cause, place: { group } }: Blame): boolean =>
      cause === "not_issued" && group?.onDevice === false && group.hasTransfers;
    const isAbsence = (blame: Blame): boolean =>
      ["not_issued", "p2p_not_sent", "unresponsive"].includes(blame.cause) && !isAlone(blame);
    const cleared = inquiry.blames.filter((blame) => isAbsence(blame) && blame.culprits.every(hasWaited));
    const blames = inquiry.blames.flatMap((blame) =>
      cleared.includes(blame)
        ? []
        : isAbsence(blame)
          ? { ...blame, culprits: blame.culprits.filter((rank) => !hasWaited(rank)) }
          : blame,
    );
    const doubts = cleared.map(({ culprits, place }) => ({
      question: "unrecorded_transfers" as const,
      suspects: culprits,
      place,
    }));
    return adding({ ...inquiry, blames }, { doubts: blames.length > 0 ? [] : doubts });
  },
};
