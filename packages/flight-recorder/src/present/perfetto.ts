// The Trace Event Format: times are microseconds, "M" events name things, "X" is a slice and "i" an instant.

import { getOrSet, minBy } from "@diag/stats";
import { valueAt } from "../model/column.ts";
import { callAt, type Dump, seqAt } from "../model/dump.ts";
import { formatFrame, userFrame } from "../model/frames.ts";
import { findCollective, type Group, type Job, type Lane } from "../model/job.ts";
import { nameGroup, nameTensors } from "../model/wording.ts";

// About 250 MB, which a browser tab still holds.
const MAX_EVENTS = 1_000_000;
// Unfinished operations reach this far past the last event, so that they show.
const OVERHANG = 0.05;

/** How many of each dump's newest entries fit into a trace. */
export function entriesPerDump(job: Job): number {
  const lengths = dumpsOf(job).map(({ length }) => length);
  return lengths.reduce((sum, length) => sum + length, 0) <= MAX_EVENTS
    ? Infinity
    : Math.ceil(MAX_EVENTS / lengths.length);
}

export async function* traceChunks(job: Job, limit: number, pace: () => Promise<void>): AsyncGenerator<string> {
  const clock = new TraceClock(dumpsOf(job), limit);
  let separator = '{"displayTimeUnit":"ms","traceEvents":[\n';
  for (const { rank, host, lanes } of job.ranks) {
    await pace();
    const events = [
      { ph: "M", name: "process_name", pid: rank + 1, args: { name: `rank ${rank}${host ? ` (${host})` : ""}` } },
      { ph: "M", name: "process_sort_index", pid: rank + 1, args: { sort_index: rank } },
      ...lanes.flatMap((lane, position) => laneEvents(lane, position + 1, clock, limit)),
    ];
    yield separator + events.map((event) => JSON.stringify(event)).join(",\n");
    separator = ",\n";
  }
  yield "\n]}\n";
}

function laneEvents(lane: Lane, tid: number, clock: TraceClock, limit: number): object[] {
  const { dump, group, rank, pending } = lane;
  // Perfetto takes process 0 for the kernel's idle task.
  const track = { pid: rank + 1, tid };
  const events: object[] = [{ ph: "M", name: "thread_name", ...track, args: { name: nameGroup(group) } }];
  const indexes = [...lane.collectives, ...lane.transfers]
    .filter((index) => index >= dump.length - limit)
    .sort((a, b) => a - b);
  // Slices on one track must not overlap, and an operation cannot begin before the one ahead of it has ended.
  let freeFromUs = 0;
  for (const index of indexes) {
    const { operation, frames } = callAt(dump, index);
    const frame = userFrame(frames);
    const event = {
      name: operation.role === "collective" ? `${operation.verb} #${seqAt(dump, index)}` : operation.name,
      cat: pending.has(index) ? "unfinished" : "finished",
      ...track,
      args: { tensors: nameTensors(operation.inputSizes, operation.inputDtypes), caller: frame && formatFrame(frame) },
    };
    const createdUs = clock.createdUs(dump, index);
    const startUs = Math.max(createdUs, freeFromUs);
    const endUs = pending.has(index) ? clock.endUs : clock.finishedUs(lane, index);
    events.push(
      endUs > startUs
        ? { ph: "X", ts: startUs, dur: endUs - startUs, ...event }
        : { ph: "i", s: "t", ts: createdUs, ...event },
    );
    freeFromUs = Math.max(freeFromUs, endUs);
  }
  return events;
}

class TraceClock {
  readonly endUs: number;
  private readonly originNs: bigint;
  private readonly lastArrivals = new Map<Group, Map<number, number>>();

  constructor(dumps: readonly Dump[], limit: number) {
    const starts = dumps.map(
      (dump) => dump.epochNs + BigInt(valueAt(dump.columns.createdNs, Math.max(0, dump.length - limit))),
    );
    this.originNs = minBy(starts, Number) ?? 0n;
    const lastUs = dumps.reduce((most, dump) => Math.max(most, this.createdUs(dump, dump.length - 1)), 0);
    this.endUs = Math.ceil(lastUs * (1 + OVERHANG)) + 1000;
  }

  createdUs({ epochNs, columns }: Dump, index: number): number {
    return Math.round((Number(epochNs - this.originNs) + valueAt(columns.createdNs, index)) / 1000);
  }

  /** Gloo records no end, so its slices show the wait for the last member to arrive. */
  finishedUs({ dump, group }: Lane, index: number): number {
    const afterNs = valueAt(dump.columns.completedAfterNs, index);
    if (afterNs >= 0) return this.createdUs(dump, index) + Math.round(afterNs / 1000);
    if (callAt(dump, index).operation.role !== "collective") return 0;
    const seq = seqAt(dump, index);
    const lastArrivalUs = getOrSet(
      getOrSet(this.lastArrivals, group, () => new Map()),
      seq,
      () =>
        [...group.lanes.values()].reduce((latest, lane) => {
          const match = findCollective(lane, seq);
          return match === undefined ? latest : Math.max(latest, this.createdUs(lane.dump, match));
        }, 0),
    );
    return index + 1 < dump.length ? Math.min(lastArrivalUs, this.createdUs(dump, index + 1)) : lastArrivalUs;
  }
}

function dumpsOf({ ranks }: Job): Dump[] {
  return ranks.flatMap(({ recordings }) => recordings.map(({ dump }) => dump)).filter(({ length }) => length > 0);
}
