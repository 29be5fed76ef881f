import { createPacer, type TaskOptions } from "@diag/calls";
import { buildJob } from "../../analyse/job/build-job.ts";
import { diagnose } from "../../diagnose.ts";
import type { Analysis } from "../../model/analysis-schema.ts";
import { createdAtMs } from "../../model/dump.ts";
import { askWorkers } from "./ask-workers.ts";
import { fetchStacks, type StackReply } from "./fetch-stacks.ts";
import type { JobConnection } from "./job-connection.ts";
import { type Sightings, tellingRanks, toEvidence } from "./live-evidence.ts";
import { hasMoved, type RankSample, sampleDumps, sampleOnce } from "./sample-dumps.ts";
import { pause } from "./timing.ts";

/** Long enough for most jobs to issue a collective, and short enough for a verdict within five seconds. */
export const DEFAULT_OBSERVE_MS = 1500;
// A job in which every rank has moved by then needs no stacks, and no more of its time.
const FIRST_LOOK_MS = 250;

/** Reads all recorders, reads them again to see who moves, and meanwhile asks those that don't for their stacks. */
export async function observeJob(
  connection: JobConnection,
  observeMs: number,
  usePySpy: boolean,
  task: TaskOptions,
): Promise<Analysis> {
  const { signal } = task;
  const pace = createPacer(signal);
  const roster = await connection.roster(signal);
  const { workers } = roster;
  const samples = await sampleOnce(connection, workers, workers.length, task);
  const firstAtMs = performance.now();
  let lastLookAtMs = firstAtMs;
  const moved = new Set<number>();
  const stillOf = (ranks: readonly number[]): number[] => ranks.filter((rank) => !moved.has(rank));
  const lookAgain = async (ranks: readonly number[], atMs: number, read = sampleDumps): Promise<void> => {
    if (ranks.length === 0) return;
    await pause(atMs - performance.now(), signal);
    lastLookAtMs = performance.now();
    const chosen = ranks.flatMap((rank) => workers[rank] ?? []);
    for (const sample of await read(connection, chosen, workers.length, task)) {
      if (hasMoved(samples[sample.rank]?.mark, sample.mark)) moved.add(sample.rank);
      samples[sample.rank] = sample;
    }
  };
  const stacks: StackReply[] = [];
  const readStacks = async (ranks: readonly number[]): Promise<void> => {
    if (ranks.length === 0) return;
    stacks.push(
      ...(await fetchStacks((handler, options) => askWorkers(connection, task, handler, options), ranks, usePySpy)),
    );
  };
  const follow = async (ranks: readonly number[], sinceMs: number, withStacks: boolean): Promise<void> => {
    await lookAgain(ranks, sinceMs + Math.min(FIRST_LOOK_MS, observeMs));
    const still = stillOf(ranks);
    await Promise.all([withStacks && readStacks(still), lookAgain(still, sinceMs + observeMs)]);
  };
  const ranksWith = (silence: RankSample["silence"]): number[] =>
    samples.filter((sample) => sample.silence === silence).map(({ rank }) => rank);

  const telling = await tellingRanks(roster, samples, pace);
  const frozen = ranksWith("frozen");
  // The second chance of the frozen ranks runs beside the rest, so that it costs no time of its own.
  await Promise.all([follow(telling, firstAtMs, true), lookAgain(frozen, 0, sampleOnce)]);

  const asked = new Set(telling);
  const wasFrozen = new Set(frozen);
  const unasked = ranksWith(undefined).filter((rank) => !asked.has(rank));
  const thawed = unasked.filter((rank) => wasFrozen.has(rank));
  const others = moved.size > 0 ? unasked.filter((rank) => !wasFrozen.has(rank)) : [];
  await Promise.all([follow(thawed, performance.now(), true), follow(others, firstAtMs, false)]);
  // What has passed since the last look shows nothing about the job.
  const stillForMs = Math.max(
    lastLookAtMs - firstAtMs,
    sinceNewestEntryMs(samples.filter(({ rank }) => !moved.has(rank))) - (performance.now() - lastLookAtMs),
  );
  return judgeSightings({ roster, samples, moved, stillForMs, stacks }, pace);
}

export async function judgeSightings(sightings: Sightings, pace: () => Promise<void>): Promise<Analysis> {
  return diagnose(await buildJob(toEvidence(sightings), pace), pace);
}

/** By our clock against the workers', so it is only as good as they agree. */
function sinceNewestEntryMs(samples: readonly RankSample[]): number {
  const dumps = samples.flatMap((sample) => sample.dumps.map(({ dump }) => dump)).filter(({ length }) => length > 0);
  const newestMs = dumps.reduce((newest, dump) => Math.max(newest, createdAtMs(dump, dump.length - 1)), 0);
  return newestMs > 0 ? Date.now() - newestMs : 0;
}
