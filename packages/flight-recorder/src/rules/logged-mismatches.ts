import { groupBy } from "@diag/stats";
import { quotesOf, victimsIn } from "../analyse/logs/quotes.ts";
import type { Judgement, Place } from "../analyse/verdict/verdict.ts";
import { formatQuote, type Testimony } from "../model/testimony.ts";
import { capitalize } from "../model/wording.ts";
import { JOB, openTestimony, placeOfTimeout } from "./logged.ts";
import { adding, type Rule } from "./rule.ts";

// Transfers and batches are numbered apart on each rank.
const UNCOMPARABLE = /SEND|RECV|^COALESCED/;
// The others may differ in size from member to member.
const EVEN_OPERATIONS = /^(ALLREDUCE|BROADCAST|_ALLGATHER_BASE|_REDUCE_SCATTER_BASE)$/;
const CAUSES = ["op_mismatch", "size_mismatch", "dtype_mismatch"] as const;

/** What one member says that a collective was. Each cause has the value that must be equal on all members. */
interface Vote extends Readonly<Record<(typeof CAUSES)[number], string>> {
  readonly rank: number;
  readonly groupRank: number;
  readonly place: Place;
}

/**
 * Ranks that log timeouts in one collective of one group, and disagree about what it was, give a mismatch; without a
 * majority, `logged_tie`. Gloo's abort at a message that is too long leaves `unequal_messages` open, since the rank
 * that aborts may be innocent.
 */
export const LOGGED_MISMATCHES: Rule<"logged_tie" | "unequal_messages"> = {
  explanations: {
    logged_tie: {
      summary: ({ who, what }) => `${capitalize(who)} disagree about ${what}, and the logs show no majority.`,
      advice: "Compare the sides' calls with the source, or add the logs of the group's other members.",
    },
    unequal_messages: {
      summary: () =>
        "A rank has skipped a collective, or passed another size: Gloo got a longer message than it expected. It aborts the receiver, guilty or not.",
      advice: "Start the job with TORCH_DISTRIBUTED_DEBUG=DETAIL. Its log then shows each rank's call, which decides.",
    },
  },
  check(inquiry) {
    const testimony = openTestimony(inquiry);
    if (!testimony) return inquiry;
    const found: Judgement = { blames: [], doubts: [] };
    const byCollective = groupBy(timeoutVotes(testimony), ({ place }) => `${place.loggedGroup?.name} ${place.seq}`);
    for (const votes of [...byCollective.values(), checkedVotes(testimony)]) count(votes, testimony, found);
    if (found.blames.length > 0) return { ...inquiry, ...found };
    const errors = [...testimony.unplaced, ...[...testimony.accounts.values()].flatMap(({ error }) => error ?? [])];
    const abort = errors.find((one) => one.kind === "error" && one.about === "unequal_messages");
    if (!abort || inquiry.doubts.some(({ mismatch }) => mismatch)) return adding(inquiry, found);
    const logged = { detail: "", evidence: [formatQuote(abort.quote)], victims: [] };
    return { ...inquiry, doubts: [{ question: "unequal_messages", suspects: [], place: undefined, logged }] };
  },
};

function timeoutVotes({ accounts }: Testimony): Vote[] {
  return [...accounts].flatMap(([rank, { timeouts }]) => {
    const [timeout] = timeouts;
    if (!timeout?.group || UNCOMPARABLE.test(timeout.operation)) return [];
    const { groupRank, operation, sizes } = timeout;
    const size = EVEN_OPERATIONS.test(operation) ? String(sizes) : "";
    const place = placeOfTimeout(timeout);
    return { rank, groupRank, place, op_mismatch: operation, size_mismatch: size, dtype_mismatch: "" };
  });
}

function checkedVotes({ accounts }: Testimony): Vote[] {
  return [...accounts].flatMap(([rank, { checkedCall }]) => {
    if (!checkedCall) return [];
    const { groupRank, operation, shapes, dtypes } = checkedCall;
    const place = { ...JOB, name: operation };
    return { rank, groupRank, place, op_mismatch: operation, size_mismatch: shapes, dtype_mismatch: dtypes };
  });
}

function count(votes: readonly Vote[], testimony: Testimony, found: Judgement): void {
  // Groups that were split from one can share a name, and then their ranks within repeat.
  if (new Set(votes.map(({ groupRank }) => groupRank)).size < votes.length) return;
  const cause = CAUSES.find((one) => new Set(votes.map((vote) => vote[one])).size > 1);
  const sides = cause ? [...groupBy(votes, (vote) => vote[cause]).values()].sort((a, b) => b.length - a.length) : [];
  const [largest, second, ...rest] = sides;
  if (!cause || !largest || !second) return;
  const usual = largest.map(({ rank }) => rank);
  const odd = [second, ...rest].flat().map(({ rank }) => rank);
  const evidence = [...quotesOf(odd, testimony), ...quotesOf(usual.slice(0, 1), testimony)];
  const logged = { evidence, detail: second[0].op_mismatch, victims: victimsIn(testimony) };
  const { place } = largest[0];
  // Members whose lines are not here could outvote those that are.
  const unheard = Math.max(...votes.map(({ groupRank }) => groupRank)) + 1 - votes.length;
  if (largest.length > second.length + unheard && testimony.isWhole)
    found.blames.push({ cause, culprits: odd, place, blocks: true, logged });
  else found.doubts.push({ question: "logged_tie", suspects: [...usual, ...odd], place, logged });
}
