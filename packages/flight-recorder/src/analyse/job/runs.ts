// A restarted job writes into the same folder, so a rank that dies without a dump, or that the new world lacks, leaves
// an earlier run's file there. No field names the run. Time alone cannot tell either: a clock that is behind, or a rank
// that stalled long ago, also ends before the others begin. So a dump is set aside only when it both ends before the
// newest ones begin and contradicts them:
//
//   ranks 0-2   12:00-12:01   issued #1-12
//   rank 3      10:00-10:02   finished #25    an earlier run's: #25 needs the others, who never issued it
//   rank 3      10:00-10:01   issued #1-11    this run's: a straggler whose clock is behind
import { distinctAscending, getOrSet } from "@diag/stats";
import { createdAtMs, Flag, hasFlag, isBlank, seqAt } from "../../model/dump.ts";
import type { Era, Evidence, RankDump } from "../../model/evidence.ts";
import { findCollective, type LaneEntries, operationAt, type Recording } from "../../model/job.ts";
import { HOOK_BACKEND } from "../../model/operation.ts";
import { splitIntoLanes } from "./lanes.ts";
import { outOfStepMs } from "./lockstep.ts";
import { isDefaultGroup } from "./memberships.ts";
import { toRecording } from "./recordings.ts";

// No job restarts faster.
const MIN_RESTART_MS = 1000;
// A smaller offset between clocks is not worth a warning.
const NOTABLE_SKEW_MS = 60_000;
// Room for the scheduler, and for a rank that is less punctual than the rest.
const PACE_SLACK_MS = 10;
const PACE_FACTOR = 5;

export interface Runs {
  readonly current: readonly RankDump[];
  /** Left by earlier runs. */
  readonly earlier: readonly Era[];
  /** Kept, since they show the current run's collectives, only at another time. */
  readonly skewed: readonly Era[];
  /** The smaller side, where dumps without entries, and so without a time, contradict the others. */
  readonly undatedRanks: readonly number[];
}

/** Tells the latest run's dumps from the rest. */
export async function separateRuns({ dumps, replicaSize }: Evidence, pace: () => Promise<void>): Promise<Runs> {
  const [newest, ...older] = splitByTime(dumps);
  const unbegun = dumps.filter(hasNotBegun);
  if (!newest || older.length + unbegun.length === 0)
    return { current: dumps, earlier: [], skewed: [], undatedRanks: [] };

  const latest = await outline(newest.dumps, replicaSize, pace);
  const isMajority = 2 * ranksOf(newest.dumps).length > ranksOf(dumps).length;
  const earlier: Era[] = [];
  const skewed: Era[] = [];
  for (const era of older) {
    const own = await outline(era.dumps, replicaSize, pace);
    if (contradicts(own, latest, isMajority)) earlier.push(era);
    else if (era.earlierByMs > NOTABLE_SKEW_MS && sharedLanes(own, latest).some(overlap)) skewed.push(era);
  }
  const setAside = new Set(earlier.flatMap((era) => era.dumps));
  const current = dumps.filter((dump) => !setAside.has(dump));
  return { current, earlier, skewed, undatedRanks: undatedRanks(current, unbegun, latest) };
}

export function ranksOf(dumps: readonly RankDump[]): number[] {
  return distinctAscending(dumps.map(({ rank }) => rank));
}

/** The newest era first. */
function splitByTime(dumps: readonly RankDump[]): Era[] {
  const spans = dumps
    .filter(({ dump }) => dump.length > 0)
    .map((own) => ({ own, fromMs: createdAtMs(own.dump, 0), toMs: createdAtMs(own.dump, own.dump.length - 1) }))
    .sort((a, b) => b.toMs - a.toMs);
  const eras: { dumps: RankDump[]; earlierByMs: number }[] = [];
  let beginsMs = Infinity;
  for (const { own, fromMs, toMs } of spans) {
    if (toMs + MIN_RESTART_MS < beginsMs) eras.push({ dumps: [], earlierByMs: (spans[0]?.toMs ?? toMs) - toMs });
    eras.at(-1)?.dumps.push(own);
    beginsMs = Math.min(beginsMs, fromMs);
  }
  return eras;
}

/** How far the members of one group have come. */
interface Reach {
  /** The lane with the highest collective. */
  lane: LaneEntries;
  readonly lanes: LaneEntries[];
  /** No member has issued a higher collective. */
  issued: number;
  /** The last collective that a member finished, and could not have without all the others. */
  joined: number;
  /** The first collective that a Gloo member is still in. */
  stuckAt: number;
  readonly isDefault: boolean;
  readonly onDevice: boolean;
}

interface Outline {
  readonly groups: Map<string, Reach>;
  /** Each rank's recorders. */
  readonly recorders: Set<string>;
  readonly worldSizes: Set<number>;
  /** The keys of the default groups that some rank is known never to have used. */
  readonly withoutDefault: Set<string>;
}

async function outline(
  dumps: readonly RankDump[],
  replicaSize: number | undefined,
  pace: () => Promise<void>,
): Promise<Outline> {
  const result: Outline = { groups: new Map(), recorders: new Set(), worldSizes: new Set(), withoutDefault: new Set() };
  for (const own of dumps) {
    await pace();
    const recording = toRecording(own);
    const { dump, onDevice } = recording;
    const replica = replicaSize ? Math.floor(own.rank / replicaSize) : 0;
    const lanes = splitIntoLanes(recording, ({ operation }) => operation.backend !== HOOK_BACKEND);
    const neverUsedDefault =
      dump.complete &&
      recording.fromStart &&
      !recording.filtered &&
      !lanes.some(({ call }) => isDefaultGroup(call.groupName, call.groupDesc));
    for (const { call, entries: lane } of lanes) {
      const { groupName, groupDesc, operation } = call;
      const isDefault = isDefaultGroup(groupName, groupDesc);
      // Groups made by splitting share a name.
      const members = dump.configs.find(({ name }) => name === groupName)?.ranks;
      const defaultKey = `${replica}:${operation.backend}`;
      const key = isDefault ? defaultKey : `${defaultKey}:${groupName}:${members}`;
      if (neverUsedDefault) result.withoutDefault.add(defaultKey);
      const reach = getOrSet(result.groups, key, () => ({
        lane,
        lanes: [],
        issued: 0,
        joined: 0,
        stuckAt: Infinity,
        isDefault,
        onDevice,
      }));
      reach.lanes.push(lane);
      if (lane.lastSeq > reach.lane.lastSeq) reach.lane = lane;
      reach.issued = Math.max(reach.issued, mostIssued(recording, lane));
      reach.joined = Math.max(reach.joined, lastJoined(recording, lane));
      if (!onDevice && dump.complete && lane.pending.has(lane.lastIndex))
        reach.stuckAt = Math.min(reach.stuckAt, lane.lastSeq);
      if (dump.complete && !recording.filtered) result.recorders.add(`${own.rank}:${operation.backend}`);
    }
    // Gloo's one row has the size of the last group that the rank joined.
    const hasOnlyDefault = !onDevice && dump.statuses?.size === 1 && dump.statuses.has(0);
    const world = dump.configs.find(({ name, desc }) => (name === "" ? hasOnlyDefault : isDefaultGroup(name, desc)));
    if (world?.ranks.match(/\d/)) result.worldSizes.add(world.ranks.split(",").length);
  }
  return result;
}

function mostIssued({ dump, filtered }: Recording, { lastSeq, status, hasTransfers }: LaneEntries): number {
  if (dump.complete && !filtered) return lastSeq;
  return status && !hasTransfers ? Math.max(lastSeq, status.enqueued) : Infinity;
}

function lastJoined({ dump, onDevice, filtered }: Recording, lane: LaneEntries): number {
  if (filtered) return lane.hasTransfers ? 0 : (lane.status?.completed ?? 0);
  // Gloo retires a collective that failed, so only a later entry shows that it succeeded.
  const succeeded = (index: number): boolean =>
    onDevice ? hasFlag(dump, index, Flag.Completed) : !lane.pending.has(index) && index < dump.length - 1;
  const index = lane.collectives.findLast((own) => succeeded(own) && operationAt(lane, own).synchronises);
  return index === undefined ? 0 : seqAt(dump, index);
}

function sharedLanes(older: Outline, latest: Outline): [Reach, Reach][] {
  return [...older.groups].flatMap(([key, old]): [Reach, Reach][] => {
    const now = latest.groups.get(key);
    return now ? [[old, now]] : [];
  });
}

function contradicts(older: Outline, latest: Outline, latestIsMajority: boolean): boolean {
  // One rank has one clock.
  if ([...older.recorders].some((recorder) => latest.recorders.has(recorder))) return true;
  const sizes = [...older.worldSizes];
  if (sizes.length > 0 && latest.worldSizes.size > 0 && !sizes.some((size) => latest.worldSizes.has(size))) return true;
  if (missesDefault(older, latest) || missesDefault(latest, older) || hasOtherPace(older, latest)) return true;
  return sharedLanes(older, latest).some(
    ([old, now]) =>
      old.joined > now.issued ||
      now.joined > old.issued ||
      (now.joined >= old.stuckAt && now.issued > old.issued) ||
      // Most ranks are not to be blamed on the word of a few that lie outside their time.
      (latestIsMajority && now.lanes.length > 1 && !old.lane.hasTransfers && old.lane.lastSeq > now.issued) ||
      finishedOtherCalls(old, now),
  );
}

function finishedOtherCalls(old: Reach, now: Reach): boolean {
  return old.lane.collectives.some((index) => {
    const seq = seqAt(old.lane.dump, index);
    const other = seq <= Math.min(old.joined, now.joined) ? findCollective(now.lane, seq) : undefined;
    if (other === undefined || old.lane.batches.has(index) || now.lane.batches.has(other)) return false;
    const [ours, theirs] = [operationAt(old.lane, index), operationAt(now.lane, other)];
    return ours.verb !== theirs.verb || (ours.synchronises && ours.sizeKey !== theirs.sizeKey);
  });
}

/** Calls that don't block break step within one run too, so the latest run's own ranks are the measure. */
function hasOtherPace(older: Outline, latest: Outline): boolean {
  const usual = [...latest.groups.values()].flatMap(({ onDevice, lane, lanes }) =>
    onDevice ? [] : lanes.filter((other) => other !== lane).map((other) => outOfStepMs(other, lane)),
  );
  const limitMs = PACE_SLACK_MS + PACE_FACTOR * usual.reduce((most, own) => Math.max(most, own), 0);
  return (
    usual.length > 0 &&
    sharedLanes(older, latest).some(([old, now]) => !now.onDevice && outOfStepMs(old.lane, now.lane) > limitMs)
  );
}

/** Whether one side never used the default group, in which the other finished a collective. */
function missesDefault({ withoutDefault }: Outline, { groups }: Outline): boolean {
  return [...groups].some(([key, { joined }]) => joined > 0 && withoutDefault.has(key));
}

function overlap([old, now]: [Reach, Reach]): boolean {
  return old.lane.collectives.some((index) => findCollective(now.lane, seqAt(old.lane.dump, index)) !== undefined);
}

function hasNotBegun(own: RankDump): boolean {
  return own.dump.length === 0 && !isBlank(own.dump) && toRecording(own).fromStart;
}

function undatedRanks(current: readonly RankDump[], unbegun: readonly RankDump[], { groups }: Outline): number[] {
  // After a first collective that failed, a rank may try one more.
  const underWay = [...groups.values()].filter(({ isDefault, joined }) => isDefault && joined > 1);
  const begun = ranksOf(current.filter(({ dump }) => dump.length > 0));
  const hasBegun = new Set(begun);
  const contradicted = ranksOf(
    unbegun.filter(
      (own) => !hasBegun.has(own.rank) && underWay.some(({ onDevice }) => onDevice === toRecording(own).onDevice),
    ),
  );
  return contradicted.length > begun.length ? begun : contradicted;
}
