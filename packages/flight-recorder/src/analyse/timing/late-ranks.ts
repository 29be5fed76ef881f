// Ranks that habitually reach a collective after their peers. Hosts' clocks differ by unknown offsets, so a rank's
// lag behind its peers is its lateness plus its offset, and the offset has to be found first.
import { at, groupBy, quantile } from "@diag/stats";
import type { Analysis } from "../../model/analysis-schema.ts";
import { valueAt } from "../../model/column.ts";
import { callAt, createdAtMs, seqAt } from "../../model/dump.ts";
import { findCollective, type Group, type Job, type Lane } from "../../model/job.ts";

// Ten steps of a dozen collectives show a habit, and keep a job of thousands of ranks quick.
const MAX_SAMPLES = 120;
// Below this, or below a tenth of the time between collectives, lateness is scheduling noise.
const MIN_LATENESS_MS = 5;
const MIN_SHARE_OF_PERIOD = 0.1;
// A habit: often, in at least about one collective of a step's dozen, and far more often than the typical member.
const MIN_LATE_COUNT = 8;
const MIN_LATE_SHARE = 0.08;
const MIN_RATIO_TO_PEERS = 4;
// Without better evidence of its clock, a rank is taken to be on time at its best collectives.
const ON_TIME_QUANTILE = 0.1;
const NEARLY_WHOLE_PERIOD = 0.85;

/** One member's entries for the sampled collectives. */
interface Arrivals {
  readonly lane: Lane;
  readonly indexes: Uint32Array;
  readonly atMs: Float64Array;
}

interface Delay {
  readonly lane: Lane;
  readonly index: number;
  readonly byMs: number;
}

export async function findLateRanks(job: Job, pace: () => Promise<void>): Promise<Analysis["lateRanks"]> {
  const measured = new Map<Group, { samples: number; delays: Delay[]; bySeq: Map<number, Delay[]> }>();
  for (const group of job.groups) {
    await pace();
    const members = sampleArrivals(group);
    const delays = members.length > 1 ? findDelays(job, members) : [];
    const bySeq = groupBy(delays, ({ lane, index }) => seqAt(lane.dump, index));
    measured.set(group, { samples: members[0]?.indexes.length ?? 0, delays, bySeq });
  }

  // A rank that was kept waiting in another group only passes that delay on.
  const isInherited = ({ lane, index, byMs }: Delay): boolean => {
    const before = index > 0 ? callAt(lane.dump, index - 1).groupName : lane.group.name;
    const earlier = job.ranks[lane.rank]?.lanes.find(({ group, dump }) => dump === lane.dump && group.name === before);
    if (!earlier || earlier === lane) return false;
    const delays = measured.get(earlier.group)?.bySeq.get(seqAt(lane.dump, index - 1)) ?? [];
    return delays.some((delay) => delay.byMs > byMs / 2);
  };

  const habits = [...measured].flatMap(([{ name, desc, lanes }, { samples, delays }]) => {
    const byRank = groupBy(
      delays.filter((delay) => !isInherited(delay)),
      ({ lane }) => lane.rank,
    );
    const typicalCount = lowerQuantile(
      Float64Array.from(lanes.keys(), (rank) => byRank.get(rank)?.length ?? 0),
      0.5,
    );
    const least = Math.max(MIN_LATE_COUNT, MIN_LATE_SHARE * samples, MIN_RATIO_TO_PEERS * typicalCount);
    return [...byRank]
      .filter(([, own]) => own.length >= least)
      .map(([rank, own]) => {
        const lateByMs = Number(
          lowerQuantile(
            Float64Array.from(own, ({ byMs }) => byMs),
            0.5,
          ).toFixed(1),
        );
        return { rank, group: { name, desc }, lateByMs, lateCount: own.length, outOf: samples };
      });
  });
  const worstFirst = habits.sort((a, b) => b.lateByMs * b.lateCount - a.lateByMs * a.lateCount || a.rank - b.rank);
  return [...groupBy(worstFirst, ({ rank }) => rank).values()].flatMap((own) => own.slice(0, 1));
}

/** The latest collectives that all members with enough entries still hold. */
function sampleArrivals({ lanes }: Group): Arrivals[] {
  const seqOf = ({ dump, collectives }: Lane, position: number): number => seqAt(dump, at(collectives, position));
  const usable = [...lanes.values()].filter(
    ({ collectives, dump }) => dump.complete && collectives.length >= MIN_LATE_COUNT,
  );
  const last = usable.reduce((least, lane) => Math.min(least, seqOf(lane, lane.collectives.length - 1)), Infinity);
  const first = usable.reduce((most, lane) => Math.max(most, seqOf(lane, 0)), last - MAX_SAMPLES + 1);
  if (usable.length < 2 || last - first + 1 < MIN_LATE_COUNT) return [];
  return usable.flatMap((lane) => {
    const end = lane.collectives.lastIndexOf(findCollective(lane, last) ?? -1) + 1;
    const indexes = lane.collectives.subarray(Math.max(0, end - (last - first + 1)), end);
    if (indexes.length === 0 || seqAt(lane.dump, at(indexes, 0)) !== first) return [];
    return [{ lane, indexes, atMs: tabulate(indexes.length, (sample) => createdAtMs(lane.dump, at(indexes, sample))) }];
  });
}

function findDelays(job: Job, members: readonly Arrivals[]): Delay[] {
  const [anchor = new Float64Array()] = members.map(({ atMs }) => atMs);
  const samples = anchor.length;
  const periodMs = (at(anchor, anchor.length - 1) - at(anchor, 0)) / (samples - 1);
  const thresholdMs = Math.max(MIN_LATENESS_MS, MIN_SHARE_OF_PERIOD * periodMs);

  // The typical arrival at each collective, once every member's clock is roughly lined up with the first's.
  const roughOffsets = members.map(({ atMs }) => lowerQuantile(minus(atMs, anchor), 0.5));
  const typicalOffset = lowerQuantile(Float64Array.from(roughOffsets), 0.5);
  const typicalMs = tabulate(samples, (sample) => {
    const aligned = tabulate(
      members.length,
      (member) => at(at(members, member).atMs, sample) - at(roughOffsets, member),
    );
    return lowerQuantile(aligned, 0.5) + typicalOffset;
  });

  const hostOf = (member: number): string | undefined => job.ranks[at(members, member).lane.rank]?.host;
  const hostMates = groupBy(members.keys(), hostOf);
  const hostOffsets = new Map(
    [...hostMates].map(([host, mates]) => [
      host,
      lowerQuantile(
        Float64Array.from(mates, (mate) => at(roughOffsets, mate) - typicalOffset),
        0.25,
      ),
    ]),
  );
  const clocksAgree = roughOffsets.every(
    (offset) => Math.abs(offset - typicalOffset) < thresholdMs || fillsPeriod(offset - typicalOffset, periodMs),
  );
  const finishOffsets = offsetsByFinish(members, typicalMs);

  return members.flatMap((arrivals, member) => {
    const host = hostOf(member);
    const peersMs = members.length === 2 ? (members[1 - member]?.atMs ?? typicalMs) : typicalMs;
    const lags = minus(arrivals.atMs, peersMs);
    const sharesClock = host !== undefined && (hostMates.get(host)?.length ?? 0) > 1;
    let offsetMs: number;
    if (members.length === 2)
      offsetMs = sharesClock ? 0 : pairOffset(arrivals, members[1 - member] ?? arrivals, periodMs);
    else if (sharesClock) offsetMs = hostOffsets.get(host) ?? 0;
    else
      offsetMs = Math.min(
        finishOffsets?.[member] ?? Infinity,
        clocksAgree && fillsPeriod(lowerQuantile(lags, 0.5), periodMs) ? 0 : lowerQuantile(lags, ON_TIME_QUANTILE),
      );
    const delays: Delay[] = [];
    for (const [sample, lag] of lags.entries()) {
      if (lag - offsetMs >= thresholdMs)
        delays.push({ lane: arrivals.lane, index: at(arrivals.indexes, sample), byMs: lag - offsetMs });
    }
    return delays;
  });
}

/** A lag of nearly the whole period means that the peers do little but wait. A clock is unlikely to be off by just that. */
function fillsPeriod(lagMs: number, periodMs: number): boolean {
  return lagMs >= NEARLY_WHOLE_PERIOD * periodMs && lagMs < periodMs;
}

/** Of two ranks neither is typical, but neither can leave a collective before the other has come to it. */
function pairOffset(own: Arrivals, other: Arrivals, periodMs: number): number {
  if (fillsPeriod(lowerQuantile(minus(own.atMs, other.atMs), 0.5), periodMs)) return 0;
  const { dump, group } = own.lane;
  const nextCallMs = (): Float64Array =>
    tabulate(own.indexes.length, (sample) => {
      const next = at(own.indexes, sample) + 1;
      return next < dump.length ? createdAtMs(dump, next) : Infinity;
    });
  const leftMs = group.onDevice ? finishTimes(own) : nextCallMs();
  return leftMs ? lowerQuantile(minus(leftMs, other.atMs), 0) : Infinity;
}

/** All members finish a collective at nearly the same moment, so their finishing times differ by their clocks. */
function offsetsByFinish(members: readonly Arrivals[], typicalMs: Float64Array): number[] | undefined {
  const finishes = members.map((member) => finishTimes(member));
  const afterTypical = finishes.flatMap((finishMs) =>
    finishMs ? [lowerQuantile(minus(finishMs, typicalMs), 0.5)] : [],
  );
  if (afterTypical.length < members.length) return undefined;
  const usual = lowerQuantile(Float64Array.from(afterTypical), 0.5);
  return afterTypical.map((value) => value - usual);
}

function finishTimes({ lane: { dump }, indexes, atMs }: Arrivals): Float64Array | undefined {
  const finishMs = tabulate(indexes.length, (sample) => {
    const afterNs = valueAt(dump.columns.completedAfterNs, at(indexes, sample));
    return afterNs < 0 ? Infinity : at(atMs, sample) + afterNs / 1e6;
  });
  return lowerQuantile(finishMs, 0.5) < Infinity ? finishMs : undefined;
}

function tabulate(length: number, compute: (position: number) => number): Float64Array {
  const values = new Float64Array(length);
  for (let position = 0; position < length; position++) values[position] = compute(position);
  return values;
}

function minus(a: Float64Array, b: Float64Array): Float64Array {
  return tabulate(a.length, (position) => at(a, position) - at(b, position));
}

/** A value that was measured, never one between two: of a pair, that would be half the other's lateness. */
function lowerQuantile(values: Float64Array, share: number): number {
  return quantile(values.toSorted(), share, "lower");
}
