import type { Mismatch } from "../analyse/states/mismatches.ts";
import type { Blame, Doubt, Place } from "../analyse/verdict/verdict.ts";
import { accusedBy } from "../analyse/waits/collective-waits.ts";
import type { Finding } from "../model/analysis-schema.ts";
import { agree, capitalize, nameRanks } from "../model/wording.ts";
import { adding, type Rule } from "./rule.ts";

/**
 * `op_mismatch`, `size_mismatch`, `dtype_mismatch`: a rank's entry differs from that of most members whose entry
 * survives. Where no side is the majority, `mismatch_tie` is open, and the finding has no culprits.
 */
export const MISMATCHES: Rule<"op_mismatch" | "size_mismatch" | "dtype_mismatch" | "mismatch_tie"> = {
  explanations: {
    op_mismatch: {
      summary: ({ who, what, sides, detail }) =>
        `${capitalize(who)} called ${minority(sides)?.name.replace(/^.*:/, "") ?? detail} instead of ${what}.`,
      advice: "Look for a branch that depends on the rank or its data, a skipped call, or inputs of uneven length.",
    },
    size_mismatch: {
      summary: ({ who, what }) => `${capitalize(who)} passed tensors of another size to ${what}.`,
      advice: "Look for a shape that depends on the rank's data, such as a short last batch, or for a skipped call.",
    },
    dtype_mismatch: {
      summary: ({ who, what, sides }) =>
        `${capitalize(who)} passed ${minority(sides)?.dtypes[0] ?? "another dtype"} instead of ${sides[0]?.operation.dtypes[0] ?? "the usual one"} to ${what}.`,
      advice:
        "Look for a cast or autocast region on the culprit alone. Where the collective finished, its result is wrong.",
    },
    mismatch_tie: {
      summary: ({ who, what, sides }) => {
        const [usual, odd, another] = sides;
        // The totals of an exchange show that somebody is wrong, and not who.
        if (!usual || !odd || another || usual.ranks.length === odd.ranks.length)
          return `${capitalize(who)} disagree about ${what}, and no side is the majority.`;
        return `${capitalize(nameRanks(odd.ranks))} ${agree(odd.ranks, "has", "have")} other sizes in ${what} than all the rest, and the totals don't add up. The fault lies there, or with a sender.`;
      },
      advice: "Compare the sides' calls with the source, or add the dumps of any other members.",
    },
  },
  check(inquiry) {
    const { mismatches } = inquiry.situation;
    return adding(inquiry, { blames: mismatches.flatMap(mismatchBlames), doubts: mismatches.flatMap(mismatchDoubts) });
  },
};

function mismatchPlace({ group, seq, sides }: Mismatch): Place {
  const vote = sides[0]?.[0];
  return {
    group,
    seq,
    name: vote?.operation.verb ?? "collective",
    entry: vote && { dump: vote.lane.dump, index: vote.index },
  };
}

function mismatchBlames(mismatch: Mismatch): Blame[] {
  const { cause, culprits, sides, blocks } = mismatch;
  const entries = new Map(sides.flat().map(({ lane, index }) => [lane.rank, { dump: lane.dump, index }]));
  return culprits.length > 0 ? [{ cause, culprits, place: mismatchPlace(mismatch), mismatch, entries, blocks }] : [];
}

function mismatchDoubts(mismatch: Mismatch): Doubt[] {
  if (mismatch.culprits.length > 0) return [];
  return [
    {
      question: "mismatch_tie",
      suspects: accusedBy(mismatch),
      place: mismatchPlace(mismatch),
      mismatch,
      blocks: mismatch.blocks,
    },
  ];
}

function minority(sides: Finding["sides"]): Finding["sides"][number]["operation"] | undefined {
  return sides[1]?.operation;
}
