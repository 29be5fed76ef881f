import { at, distinctAscending, groupBy, minBy } from "@diag/stats";
import type { ChainLink, Finding, OpenQuestion } from "../../model/analysis-schema.ts";
import { compareNames } from "../../model/compare-names.ts";
import { callAt, createdAtMs, type EntryRef, type Frame } from "../../model/dump.ts";
import { userFrame, userFrames } from "../../model/frames.ts";
import { type Job, lastEntries } from "../../model/job.ts";
import { nameOperation, nameRanks } from "../../model/wording.ts";
import { framesOf } from "../logs/places.ts";
import { quotesOf } from "../logs/quotes.ts";
import type { Mismatch } from "../states/mismatches.ts";
import { describeCulprits, describePeers, describeSides, summariseOperation, summariseSides } from "./evidence.ts";
import type { Explanations, Subject } from "./explanations.ts";
import type { Blame, Doubt, Place, Verdict } from "./verdict.ts";

// Enough to reach the training loop from most places.
const MAX_FRAMES = 5;

/** Turns a verdict into the findings and open questions of the result. */
export class Reporter {
  private readonly job: Job;
  private readonly verdict: Verdict;
  private readonly explanations: Explanations;
  private readonly culprits: ReadonlySet<number>;
  private readonly stuckCulprits: ReadonlySet<number>;
  private readonly suspects: ReadonlySet<number>;

  constructor(verdict: Verdict, explanations: Explanations) {
    this.explanations = explanations;
    this.job = verdict.situation.rollCall.job;
    this.verdict = verdict;
    this.culprits = new Set(verdict.blames.flatMap(({ culprits }) => culprits));
    this.stuckCulprits = new Set(verdict.blames.flatMap(({ culprits, blocks }) => (blocks ? culprits : [])));
    this.suspects = new Set(verdict.doubts.flatMap(({ suspects }) => suspects));
  }

  /** Faults with culprits first, those with more victims ahead; then mismatches without a majority. */
  findings(): Finding[] {
    const byWeight = (a: Finding, b: Finding): number =>
      b.victimRanks.length - a.victimRanks.length ||
      compareNames(a.group?.name ?? "", b.group?.name ?? "") ||
      at(a.culpritRanks, 0) - at(b.culpritRanks, 0);
    const ties = this.verdict.doubts.flatMap((doubt) =>
      doubt.mismatch && doubt.place ? [this.tie(doubt, doubt.mismatch, doubt.place)] : [],
    );
    return [...this.verdict.blames.map((blame) => this.finding(blame)).sort(byWeight), ...ties];
  }

  /** One for each kind of doubt, since the same thing would settle all of a kind. */
  openQuestions(): OpenQuestion[] {
    return [...groupBy(this.verdict.doubts, ({ question }) => question)].flatMap(([code, doubts]) => {
      const suspectRanks = distinctAscending(doubts.flatMap(({ suspects }) => suspects)).filter(
        (rank) => !this.culprits.has(rank),
      );
      if (suspectRanks.length === 0 && this.culprits.size > 0) return [];
      const [first] = doubts;
      const place = first?.place;
      const chain = this.chain(suspectRanks);
      const { summary, advice } = this.explanations[code];
      const named = code === "mismatch_tie" && first ? distinctAscending(first.suspects) : suspectRanks;
      const where = { group: summariseGroup(place), collectiveSeqId: place?.seq ?? null };
      return [
        {
          code,
          summary: summary(this.subject(named, place, summariseSides(first.mismatch), first.logged?.detail)),
          ...(first.logged && { evidence: [...first.logged.evidence] }),
          suspectRanks,
          waitingRanks: this.victims(chain, first.logged?.victims),
          ...where,
          chain,
          advice,
        },
      ];
    });
  }

  private finding(blame: Blame): Finding {
    const { cause, place, mismatch, entries, blocks, logged, detail = logged?.detail } = blame;
    const { testimony } = this.job;
    const culpritRanks = distinctAscending(blame.culprits);
    const sides = summariseSides(mismatch);
    const chain = blocks ? this.chain(culpritRanks) : [];
    const culprits = culpritRanks.map((rank) => this.culprit(rank, entries?.get(rank)));
    const hosts = new Set(culprits.map(({ host }) => host));
    const sharedHost = culprits.length > 1 && hosts.size === 1 ? (culprits[0]?.host ?? null) : null;
    // Gloo aborts a member that is sent more than it expects.
    const aborted =
      mismatch?.blocks && !mismatch.group.onDevice
        ? mismatch.group.members.filter((rank) => this.job.ranks[rank]?.recordings.length === 0)
        : [];
    const peerOperation = place.entry && cause !== "order_deadlock" ? summariseOperation(place.entry) : null;
    const peerFrame = this.peerFrame(chain, place, logged?.victims ?? []);
    const { summary, advice } = this.explanations[cause];
    const ownSides = [
      ...sides.slice(0, 1),
      ...sides.slice(1).filter(({ ranks }) => ranks.includes(at(culpritRanks, 0))),
    ];
    return {
      cause,
      summary: summary(this.subject(culpritRanks, place, ownSides, detail)),
      culpritRanks,
      suspectRanks: [],
      victimRanks: this.victims(chain, [...aborted, ...(logged?.victims ?? [])]),
      group: summariseGroup(place),
      collectiveSeqId: place.seq ?? null,
      evidence: logged
        ? [...new Set(logged.evidence)]
        : [
            ...(mismatch ? describeSides(sides, mismatch) : describeCulprits(this.job, cause, culprits)),
            ...describePeers(cause, mismatch ? null : peerOperation, this.job.sighting ? peerFrame : null),
            ...(testimony ? quotesOf(culpritRanks, testimony) : []),
          ],
      culprits,
      sharedHost,
      peerOperation,
      peerFrame,
      sides,
      chain,
      advice,
    };
  }

  private tie({ suspects }: Doubt, mismatch: Mismatch, place: Place): Finding {
    const suspectRanks = distinctAscending(suspects);
    const sides = summariseSides(mismatch);
    const chain = mismatch.blocks ? this.chain(suspectRanks) : [];
    const { summary, advice } = this.explanations.mismatch_tie;
    return {
      cause: mismatch.cause,
      summary: summary(this.subject(suspectRanks, place, sides)),
      culpritRanks: [],
      suspectRanks,
      victimRanks: this.victims(chain),
      group: summariseGroup(place),
      collectiveSeqId: place.seq ?? null,
      evidence: describeSides(sides, mismatch),
      culprits: [],
      sharedHost: null,
      peerOperation: null,
      peerFrame: null,
      sides,
      chain,
      advice,
    };
  }

  private subject(
    ranks: readonly number[],
    place: Place | undefined,
    sides: Finding["sides"],
    detail?: string,
  ): Subject {
    const who = nameRanks(ranks, (rank) => this.job.ranks[rank]?.host);
    return {
      ranks,
      who,
      what: place ? nameOperation(place.name, place.seq, place.group ?? place.loggedGroup) : "job",
      sides,
      detail,
    };
  }

  private chain(roots: readonly number[]): ChainLink[] {
    return this.verdict.graph
      .upstream(roots, this.stuckCulprits)
      .map(({ wait, awaited, depth }) => {
        const own = new Set(awaited);
        return {
          depth,
          waitingRanks: distinctAscending(wait.waiters).filter((rank) => !own.has(rank)),
          awaitedRanks: distinctAscending(awaited),
          operation: wait.name,
          group: wait.group ? { name: wait.group.name, desc: wait.group.desc } : null,
          collectiveSeqId: wait.census?.seq ?? null,
        };
      })
      .filter(({ waitingRanks }) => waitingRanks.length > 0)
      .sort(
        (a, b) =>
          a.depth - b.depth ||
          compareNames(a.group?.name ?? "", b.group?.name ?? "") ||
          at(a.waitingRanks, 0) - at(b.waitingRanks, 0),
      );
  }

  private victims(chain: readonly ChainLink[], others: readonly number[] = []): number[] {
    const waiting = [...chain.flatMap(({ waitingRanks }) => waitingRanks), ...others];
    return distinctAscending(waiting).filter((rank) => !this.culprits.has(rank) && !this.suspects.has(rank));
  }

  private culprit(rank: number, atFault: EntryRef | undefined): Finding["culprits"][number] {
    const record = this.job.ranks[rank];
    const whole = record ? lastEntries(record).filter(({ dump }) => dump.complete) : [];
    const newest = minBy(whole, ({ dump, index }) => -createdAtMs(dump, index));
    const entry = atFault ?? this.verdict.situation.states[rank]?.heads[0]?.entry ?? newest;
    return {
      rank,
      host: record?.host ?? null,
      lastOperation: entry ? summariseOperation(entry) : null,
      currentFrame: userFrame(this.stackOf(rank) ?? []) ?? null,
      stack: userFrames(this.stackOf(rank) ?? (entry ? callAt(entry.dump, entry.index).frames : [])).slice(
        0,
        MAX_FRAMES,
      ),
    };
  }

  /** Where the nearest waiting rank is now. */
  private peerFrame(
    chain: readonly ChainLink[],
    { seq, name, entry }: Place,
    victims: readonly number[],
  ): Finding["peerFrame"] {
    const links = chain.filter((link) => link.operation === name && link.collectiveSeqId === (seq ?? null));
    const stacks = [...[...links, ...chain].flatMap(({ waitingRanks }) => waitingRanks), ...victims].map((rank) =>
      this.stackOf(rank),
    );
    const recorded = entry && !this.job.sighting ? callAt(entry.dump, entry.index).frames : [];
    return userFrame(stacks.find((stack) => stack !== undefined) ?? recorded) ?? null;
  }

  private stackOf(rank: number): readonly Frame[] | undefined {
    const account = this.job.testimony?.accounts.get(rank);
    return this.job.ranks[rank]?.observation?.stack ?? (account && framesOf(account));
  }
}

function summariseGroup(place: Place | undefined): Finding["group"] {
  const { group, loggedGroup } = place ?? {};
  if (group) return { name: group.name, desc: group.desc, ranks: distinctAscending(group.members) };
  return loggedGroup ? { ...loggedGroup, ranks: [] } : null;
}
