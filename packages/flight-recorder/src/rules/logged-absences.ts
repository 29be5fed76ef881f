import { groupBy } from "@diag/stats";
import { describePlaces, framesOf, looksWaiting, placeOfStack, ranksAtWork } from "../analyse/logs/places.ts";
import { quotesOf, victimsIn } from "../analyse/logs/quotes.ts";
import type { Blame, Doubt, Inquiry, Logged, Place } from "../analyse/verdict/verdict.ts";
import { hasDumps } from "../model/job.ts";
import { formatQuote, hasTimedOut, isDefaultGroupName, isVictim, type Testimony } from "../model/testimony.ts";
import { agree, capitalize } from "../model/wording.ts";
import { JOB, openTestimony, placeOfTimeout } from "./logged.ts";
import type { Rule } from "./rule.ts";

const NEXT_TIME =
  "Next time, start the job with `diag flight run`, or with the settings that `diag flight env` prints.";

/** Ranks that one kind of evidence shows not to have come to where the others wait. */
interface Lead {
  readonly ranks: readonly number[];
  readonly place: Place;
  /** Why they stand out, as a clause. */
  readonly reason: string;
  readonly evidence: readonly string[];
  /** Whether that evidence is enough to convict a single rank. */
  readonly isProof: boolean;
}

/**
 * Logs give `not_issued` for one rank that has enqueued less than those that timed out, that a monitored barrier or a
 * desync report names, or whose stack is in its own code while a peer timed out. Such a stack alone, a silent rank or a
 * lower count in RAS gives only suspects (`odd_rank_out`). All ranks waiting alike, or lines that Ray has folded, give
 * `no_rank_stands_out`, and no known line `nothing_logged`.
 *
 * The rank that the others waited for. Silence alone convicts nobody, since the launcher ends victims before their own
 * timeout. Of several absent ranks, some may only wait for the others.
 */
export const LOGGED_ABSENCES: Rule<"odd_rank_out" | "no_rank_stands_out" | "nothing_logged"> = {
  explanations: {
    odd_rank_out: {
      summary: ({ who, ranks, detail }) =>
        `${capitalize(who)} ${agree(ranks, "is the odd one", "are the odd ones")} out: ${detail}.`,
      advice: `Look first at the suspect's log and host. If its stack stays the same while the others wait, it is the culprit (\`diag flight stacks\`). ${NEXT_TIME}`,
    },
    no_rank_stands_out: {
      summary: ({ detail }) => `No rank stands out: ${detail}.`,
      advice: `Add the logs of all nodes. If all ranks did wait alike, suspect the network or a GPU. ${NEXT_TIME}`,
    },
    nothing_logged: {
      summary: ({ detail }) => `${detail}. A log cannot show that a job is healthy.`,
      advice: `If the job hangs now, run \`diag flight stacks\` on its hosts. ${NEXT_TIME}`,
    },
  },
  check(inquiry) {
    const testimony = openTestimony(inquiry);
    if (!testimony || inquiry.doubts.some(({ logged }) => logged)) return inquiry;
    const victims = victimsIn(testimony);
    const isWaiting = new Set(victims);
    const { job } = inquiry.situation.rollCall;
    const others = job.ranks.map(({ rank }) => rank).filter((rank) => !isWaiting.has(rank));
    const leads = [laggards(testimony), accused(testimony, others), atWork(testimony, others), behindInRas(testimony)];
    const lead = leads.find((one) => one?.isProof && one.ranks.length === 1) ?? leads.find((one) => one?.ranks.length);
    const logged = (detail: string, suspects: readonly number[]): Logged => ({
      detail,
      victims,
      evidence: [
        ...(lead?.evidence ?? quotesOf(suspects, testimony)),
        ...quotesOf(victims.slice(0, 1), testimony),
        ...unplacedQuotes(testimony),
      ],
    });
    const blame = (culprits: readonly number[], place: Place): Inquiry => {
      const found: Blame = { cause: "not_issued", culprits, place, blocks: true, logged: logged("", culprits) };
      return { ...inquiry, blames: [found], doubts: [] };
    };
    if (lead?.isProof && lead.ranks.length === 1) return blame(lead.ranks, lead.place);

    const isFailure =
      victims.length > 0 || testimony.unplaced.some(({ kind }) => kind !== "stack" && kind !== "launches");
    // A stack or a count from a job that runs well must not cost it the all-clear of its dumps.
    if (hasDumps(job) && !isFailure && inquiry.doubts.length === 0 && !lead) return inquiry;
    const unexplained = others.filter((rank) => !looksWaiting(testimony.accounts.get(rank)?.stack?.frames ?? []));
    const suspects = lead?.ranks ?? (victims.length > 0 && testimony.isWhole ? unexplained : []);
    const doubt = (question: Doubt["question"], detail: string): Inquiry => {
      const own = { question, suspects, place: lead?.place, logged: logged(detail, suspects) };
      return { ...inquiry, doubts: suspects.length > 0 ? [own] : [...inquiry.doubts, own] };
    };
    if (lead) return doubt("odd_rank_out", lead.reason);
    if (suspects.length > 0) return doubt("odd_rank_out", "all others timed out or lost a connection");
    if (!testimony.isWhole && victims.length > 0)
      return doubt("no_rank_stands_out", "lines were folded or lost, so a rank's silence proves nothing");
    const logs = testimony.paths.length === 1 ? String(testimony.paths[0]) : `${testimony.paths.length} logs`;
    if (mayAllBeCaught(testimony))
      return doubt(
        "nothing_logged",
        `${logs}: an exception was logged, but it may have been caught: no rank is seen to fail`,
      );
    if (isFailure)
      return doubt(
        "no_rank_stands_out",
        victims.length > 0 ? "all timed out or lost a connection" : "no line says whose error it is",
      );
    if (testimony.accounts.size > 0 || testimony.unplaced.length > 0)
      return doubt("no_rank_stands_out", "none has failed, and none is apart from the others");
    return doubt("nothing_logged", `${logs}: no line shows a timeout, a crash or a stack`);
  },
};

function mayAllBeCaught({ accounts, unplaced }: Testimony): boolean {
  const errors = [...unplaced, ...[...accounts.values()].flatMap(({ error }) => error ?? [])];
  const hasEnded = [...accounts.values()].some(({ exit, timeouts }) => exit !== undefined || timeouts.length > 0);
  return errors.length > 0 && !hasEnded && errors.every((one) => one.kind === "error" && one.about === "own");
}

/** Every living rank answers the dump signal with how far it has come in the default group. */
function laggards(testimony: Testimony): Lead | undefined {
  const timeouts = [...testimony.accounts.values()].flatMap((account) => account.timeouts);
  const stuck = timeouts.find(
    ({ group, operation }) => isDefaultGroupName(group) && !/SEND|RECV|^COALESCED/.test(operation),
  );
  if (!stuck) return undefined;
  const behind = [...testimony.accounts].flatMap(([rank, account]) => {
    const row = account.progress.findLast(({ group }) => isDefaultGroupName(group));
    return row && row.enqueued < stuck.seq && !isVictim(account) ? [{ rank, row }] : [];
  });
  // It could be waiting, in another group, for a rank of which nothing is heard.
  const allHeard = [...Array(testimony.leastWorldSize).keys()].every((rank) => {
    const account = testimony.accounts.get(rank);
    return account && (isVictim(account) || account.progress.length > 0);
  });
  return {
    ranks: behind.map(({ rank }) => rank),
    place: placeOfTimeout(stuck),
    reason: "the others have come further, and timed out",
    evidence: behind
      .slice(0, 2)
      .map(({ rank, row }) => `Rank ${rank} had enqueued only #${row.enqueued}: ${formatQuote(row.quote)}`),
    isProof: testimony.isWhole && (allHeard || timeouts.every(({ group }) => isDefaultGroupName(group))),
  };
}

/** The numbers are those within a group. They are the world's if they name just the ranks that did not wait. */
function accused({ accusations }: Testimony, others: readonly number[]): Lead | undefined {
  const accusation = accusations.at(-1);
  if (!accusation) return undefined;
  const { groupRanks, groupRank, speaker, operation, quote } = accusation;
  if (groupRank >= 0 && (speaker.rank ?? groupRank) !== groupRank) return undefined;
  const ranks = groupRanks.filter((rank) => others.includes(rank));
  return {
    ranks,
    place: { ...JOB, name: operation },
    reason: `the others reached ${operation}`,
    evidence: [(speaker.rank === undefined ? "" : `Rank ${speaker.rank}: `) + formatQuote(quote)],
    isProof: ranks.length === others.length,
  };
}

/** Stacks are one moment, in which a job that runs well also has ranks apart. A peer's timeout shows that it lasted. */
function atWork(testimony: Testimony, others: readonly number[]): Lead | undefined {
  const ranks = ranksAtWork(testimony);
  const seen = [...testimony.accounts.values()].flatMap((account) =>
    framesOf(account) ? [framesOf(account) ?? []] : [],
  );
  if (ranks.length === 0 || (ranks.length === seen.length && victimsIn(testimony).length === 0))
    return oddPlace(testimony);
  const hasLasted = testimony.hasStalled || [...testimony.accounts.values()].some(hasTimedOut);
  const allSeen = others.every((rank) => testimony.accounts.get(rank)?.stack);
  const [timeout] = [...testimony.accounts.values()].flatMap(({ timeouts }) => timeouts);
  return {
    ranks,
    place: timeout ? placeOfTimeout(timeout) : { ...JOB, name: "its peers' next operation" },
    evidence: [...quotesOf(ranks, testimony), ...describePlaces(ranks, testimony)],
    reason: "the others wait, by their stacks",
    isProof: hasLasted && allSeen,
  };
}

/** All wait, but one at another line than all the rest, as after a branch or a skipped call. */
function oddPlace(testimony: Testimony): Lead | undefined {
  const placed = [...testimony.accounts].flatMap(([rank, account]) => {
    const frames = framesOf(account);
    return frames && account.error?.about !== "peer_lost" ? [{ rank, place: placeOfStack(frames) }] : [];
  });
  const [first, second, third] = [...groupBy(placed, ({ place }) => place).values()].sort(
    (a, b) => a.length - b.length,
  );
  if (first?.length !== 1 || third || !second || second.length < 2 || placed.length < testimony.leastWorldSize)
    return undefined;
  const ranks = first.map(({ rank }) => rank);
  return {
    ranks,
    place: JOB,
    reason: "all the others wait at one line",
    evidence: [...quotesOf(ranks, testimony), ...describePlaces(ranks, testimony)],
    isProof: false,
  };
}

/** A moving job shows different counts too, so one report gives only suspects: those that are nowhere ahead of others. */
function behindInRas(testimony: Testimony): Lead | undefined {
  const all = [...testimony.accounts].filter(([, { launches }]) =>
    launches.some(({ standing }) => standing !== "level"),
  );
  const uneven = new Set(
    all.flatMap(([, { launches }]) =>
      launches.filter(({ standing }) => standing !== "level").map(({ communicator }) => communicator),
    ),
  );
  const last = all.filter(
    ([, { launches }]) =>
      !launches.some(({ standing, communicator }) => standing === "level" && uneven.has(communicator)),
  );
  const ranks = (last.length > 0 ? last : all).map(([rank]) => rank);
  return {
    ranks,
    place: JOB,
    reason: "the others have launched more collectives",
    evidence: quotesOf(ranks, testimony),
    isProof: false,
  };
}

function unplacedQuotes({ unplaced }: Testimony): string[] {
  return unplaced
    .filter(({ kind }) => kind === "error" || kind === "kernel")
    .slice(0, 2)
    .map(({ quote }) => formatQuote(quote));
}
