import { createPacer, type TaskOptions } from "@diag/tasks";
import type { Analysis } from "../analyse/analysis-schema.ts";
import { diagnose } from "../analyse/diagnose.ts";
import { buildJob } from "../model/build-job.ts";
import { createdAtMs } from "../model/dump.ts";
import { askWorkers } from "./ask-workers.ts";
import { fetchStacks } from "./fetch-stacks.ts";
import type { JobConnection } from "./job-connection.ts";
import { type Sightings, tellingRanks, toEvidence } from "./live-evidence.ts";
import { hasMoved, type RankSample, sampleDumps } from "./sample-dumps.ts";
import { pause } from "./timing.ts";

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
  const samples = await sampleDumps(connection, workers, workers.length, task);
  const firstAtMs = performance.now();
  const moved = new Set<number>();
  const lookAgain = async (ranks: readonly number[], afterMs: number): Promise<void> => {
    await pause(firstAtMs + afterMs - performance.now(), signal);
    for (const sample of await sampleDumps(
      connection,
      ranks.flatMap((rank) => workers[rank] ?? []),
      workers.length,
      task,
    )) {
      if (hasMoved(samples[sample.rank]?.mark, sample.mark)) moved.add(sample.rank);
      samples[sample.rank] = sample;
    }
  };
  const stillOf = (ranks: readonly number[]): number[] => ranks.filter((rank) => !moved.has(rank));

  const telling = await tellingRanks(roster, samples, pace);
  await lookAgain(telling, Math.min(FIRST_LOOK_MS, observeMs));
  // One missed ping may be a busy host, so a frozen rank gets a second chance.
  const frozen = samples.filter(({ silence }) => silence === "frozen").map(({ rank }) => rank);
  const still = stillOf(telling);
  const [stacks] = await Promise.all([
    still.length > 0
      ? fetchStacks((handler, options) => askWorkers(connection, task, handler, options), still, usePySpy)
      : [],
    still.length > 0 && lookAgain(still, observeMs),
    lookAgain(frozen.slice(0, telling.length), 0),
  ]);

  const asked = new Set(telling);
  const others = samples.filter(({ rank, silence }) => !silence && !asked.has(rank)).map(({ rank }) => rank);
  if (stillOf(telling).length === 0) for (const rank of others) moved.add(rank);
  else if (moved.size > 0) await lookAgain(others, 0);
  const stillForMs = Math.max(
    performance.now() - firstAtMs,
    sinceNewestEntryMs(samples.filter(({ rank }) => !moved.has(rank))),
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
