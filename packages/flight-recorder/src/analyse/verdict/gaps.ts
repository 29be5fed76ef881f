// What the evidence covers, and what it leaves out.
import { groupBy } from "@diag/stats";
import { count, listSome } from "@diag/terminal";
import { isBlank } from "../../model/dump.ts";
import { hasDumps, type Job, type Rank } from "../../model/job.ts";
import { agree, nameDuration, nameRanks } from "../../model/wording.ts";
import { ranksOf } from "../job/runs.ts";
import type { Situation } from "../waits/collective-waits.ts";

/** Ranks that the evidence does not cover, for one reason. */
interface Gap {
  readonly reason: string;
  readonly ranks: number[];
}

/** What was left out or could not be seen, as sentences for the verdict's first lines. */
export function describeGaps(situation: Situation): string[] {
  const { skippedPaths, setAsidePaths, skewedClocks, testimony } = situation.rollCall.job;
  const skewed = ranksOf(skewedClocks.flatMap(({ dumps }) => dumps));
  const gaps = (hasDumps(situation.rollCall.job) ? findGaps(situation) : []).map(
    ({ reason, ranks }) => `${nameRanks(ranks)} (${reason})`,
  );
  return [
    ...(gaps.length > 0 ? [`Not checked in full: ${gaps.join("; ")}.`] : []),
    ...(setAsidePaths.length > 0 ? [`Set aside as older: ${count(setAsidePaths.length, "dump")}.`] : []),
    ...(skewed.length > 0 ? [`Taken for a clock that is behind, not an earlier run: ${nameRanks(skewed)}.`] : []),
    ...(testimony?.isWhole === false ? ["The logs are not whole."] : []),
    ...(skippedPaths.length > 0 ? [`Not read: ${listSome(skippedPaths, 1)}.`] : []),
  ];
}

/** What an all-clear rests on, and what no dump of this job could have shown. */
export function describeAllClear(job: Job, stillForMs: number | undefined): string[] {
  const ranks = count(job.ranks.length, "rank");
  const still = numbersOf(job.ranks.filter(({ observation }) => !observation?.moved));
  const isMoving = still.length < job.ranks.length;
  const recordings = job.ranks.flatMap((rank) => rank.recordings).filter(({ dump }) => !isBlank(dump));
  const sentences: [holds: boolean, text: string][] = [
    [stillForMs === undefined, `No fault: the collectives of ${ranks} match, and none is unfinished.`],
    [isMoving, `No fault: the job is moving, and the collectives of ${ranks} match.`],
    [
      stillForMs !== undefined && !isMoving,
      `No fault: no collective is unfinished on ${ranks}, and none was issued for ${nameDuration(stillForMs ?? 0)}.`,
    ],
    [
      isMoving && still.length > 0,
      `Meanwhile ${nameRanks(still)} ${agree(still, "has", "have")} recorded nothing new.`,
    ],
    [recordings.some(({ fromStart }) => !fromStart), "Only the entries that the recorders still hold were compared."],
    [
      !isMoving && job.groups.some(({ onDevice, hasTransfers }) => !onDevice && hasTransfers),
      "The job also sends and receives, which Gloo does not record: a hang there would not show in the dumps.",
    ],
    [!showsWorldSize(job), "The dumps don't state the world size; --world-size checks that no higher rank is missing."],
  ];
  return sentences.filter(([holds]) => holds).map(([, text]) => text);
}

export function findGaps({ rollCall: { job }, states }: Situation): Gap[] {
  const unreadable = new Set(job.unusable.map(({ rank }) => rank));
  const reasonOf = ({ rank, recordings, observation, hasRivalDump, hasEarlierDump }: Rank): string => {
    if (observation?.silence && observation.silence !== "lock_held") return observation.silence;
    if (unreadable.has(rank)) return job.sighting ? "no usable reply" : "unreadable dump";
    if (recordings.length === 0) return hasEarlierDump ? "only an earlier run's dump" : "no dump";
    if (recordings.some(({ dump }) => !dump.complete)) return "partial dump";
    if (hasRivalDump) return "dumps that disagree";
    if (states[rank]?.stale) return "outdated dump";
    return states[rank]?.kind === "unknown" ? "entries missing" : "";
  };
  return [...groupBy(job.ranks, reasonOf)].flatMap(([reason, ranks]) =>
    reason === "" ? [] : [{ reason, ranks: numbersOf(ranks) }],
  );
}

// Gloo states the size of the last group that a rank joined, which is the world if there is no other.
export function showsWorldSize({ worldSizeKnown, groups }: Job): boolean {
  return worldSizeKnown || groups.every(({ isDefault }) => isDefault);
}

export function numbersOf(ranks: readonly Rank[]): number[] {
  return ranks.map(({ rank }) => rank);
}
