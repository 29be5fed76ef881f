import { setImmediate } from "node:timers/promises";
import type { TaskOptions } from "@diag/calls";
import { shorten } from "@diag/terminal";
import { progressMark, toRecording } from "../../analyse/job/recordings.ts";
import { Interner } from "../../formats/dump/interner.ts";
import { attemptRead, type ReadResult } from "../../formats/dump-file.ts";
import { parseDump } from "../../formats/parse-dump.ts";
import { type Dump, isBlank } from "../../model/dump.ts";
import type { RankDump, Silence } from "../../model/evidence.ts";
import { FAN_OUT_BYTES } from "./ask-workers.ts";
import { fanOut, type JobConnection } from "./job-connection.ts";
import { RECORDERS } from "./recorders.ts";
import { silenceOf, type Worker } from "./worker-reply.ts";

// A whole NCCL buffer has a megabyte, so larger jobs give only their unfinished entries.
const MAX_RANKS_FOR_WHOLE_DUMPS = 512;
// All ranks run one build, so a handler that this many lack and none has is not asked for again.
const REFUSALS_TO_GIVE_UP = 16;

/** One rank's recorders at one moment. */
export interface RankSample extends Worker {
  readonly dumps: readonly RankDump[];
  /** Changes when the rank makes progress. Absent when a dump is missing, and so nothing can be said. */
  readonly mark: string | undefined;
  readonly silence: Silence | undefined;
  /** Why it gave no dump, or not all. */
  readonly error: string | undefined;
}

/** Sees each dump's bytes, which are dropped once they are parsed. */
export type DumpSink = (rank: number, recorder: string, body: Buffer) => Promise<void>;

/** One missed ping may be a busy host, so a rank that seems frozen is asked again once the others have answered. */
export async function sampleDumps(
  connection: JobConnection,
  workers: readonly Worker[],
  worldSize: number,
  task: TaskOptions,
  sink?: DumpSink,
): Promise<RankSample[]> {
  const samples = await sampleOnce(connection, workers, worldSize, task, sink);
  const frozen = workers.filter((_, index) => samples[index]?.silence === "frozen");
  if (frozen.length === 0) return samples;
  const again = await sampleOnce(connection, frozen, worldSize, task, sink);
  const byRank = new Map(again.map((sample) => [sample.rank, sample]));
  return samples.map((sample) => byRank.get(sample.rank) ?? sample);
}

export async function sampleOnce(
  connection: JobConnection,
  workers: readonly Worker[],
  worldSize: number,
  task: TaskOptions,
  sink?: DumpSink,
): Promise<RankSample[]> {
  const parse = replyParser();
  const { signal } = task;
  const budget = { left: FAN_OUT_BYTES };
  const tally = RECORDERS.map((recorder) => ({ ...recorder, refusals: 0, answered: false }));

  return fanOut(workers, task, "Reading the recorders", async (worker) => {
    const { rank } = worker;
    const dumps: RankDump[] = [];
    let error: string | undefined;
    const wanted = tally.filter(({ answered, refusals }) => answered || refusals < REFUSALS_TO_GIVE_UP);
    for (const seen of wanted) {
      const { name, handler } = seen;
      const reply = await connection.client.ask(worker, {
        handler,
        query: seen.query(worldSize > MAX_RANKS_FOR_WHOLE_DUMPS),
        timeoutMs: connection.timeoutMs,
        budget,
        keepAlive: seen !== wanted.at(-1),
        signal,
      });
      const { body, problem } = reply;
      budget.left += body.length;
      const source = `${name} of rank ${rank}`;
      const silence = silenceOf(reply);
      if (silence) return { ...worker, dumps, mark: undefined, silence, error: body.toString() };
      if (problem === "no_handler") seen.refusals++;
      else if (problem) error = `${source}: ${shorten(body.toString("utf8", 0, 1000), 200)}`;
      else {
        const result = await parse(body, source);
        if (seen.fallsBackToGloo && !("dump" in result && toRecording({ rank, source, dump: result.dump }).onDevice)) {
          seen.refusals++;
          continue;
        }
        seen.answered = true;
        if ("dump" in result) dumps.push({ rank, source, dump: result.dump });
        else error = result.message;
        await sink?.(rank, name, body);
      }
      // One handler that hangs is enough to wait for.
      if (problem === "timeout") break;
    }
    if (dumps.length === 0) error ??= `rank ${rank} has no flight-recorder handler`;
    const isWhole = error === undefined && dumps.every(({ dump }) => dump.damage === undefined);
    return {
      ...worker,
      dumps,
      mark: isWhole ? dumps.map(({ dump }) => progressMark(dump)).join() : undefined,
      silence: undefined,
      error,
    };
  });
}

function replyParser(): (body: Buffer, source: string) => Promise<ReadResult> {
  const interner = new Interner();
  // A recorder that the job does not use gives the same reply on every rank.
  let blank: { body: Buffer; dump: Dump } | undefined;
  return async (body, source) => {
    if (blank?.body.equals(body)) return blank;
    // Replies that arrived together are then parsed together, which keeps the parser in the CPU's cache.
    await setImmediate();
    const result = attemptRead(() => parseDump(body, source, interner));
    if ("dump" in result && isBlank(result.dump) && !result.dump.damage) blank = { body, dump: result.dump };
    return result;
  };
}

export function hasMoved(before: string | undefined, after: string | undefined): boolean {
  return before !== undefined && after !== undefined && before !== after;
}
