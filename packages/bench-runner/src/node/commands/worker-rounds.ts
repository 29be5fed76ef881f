// Where a process lands in memory, or which kernels it picks, makes it a little fast or slow for all of its life. No
// number of calls averages that away. So a round starts every side anew and interleaves their calls, and a process
// gives one sample.
import { getOrSet } from "@diag/stats";
import { robustCentre } from "../../analyse/statistics/centre.ts";
import { METRIC, type MetricDefinition } from "../../model/metric.ts";
import { mean } from "../../model/moments.ts";
import type { Command, Measurement } from "../../model/plugins.ts";
import { LiveWorker, type WorkerOptions } from "../launch/live-worker.ts";
import { shuffled } from "../measure/rounds.ts";
import type { NumberReader } from "./printed-numbers.ts";

export const USUAL_STARTS = 6;
const USUAL_CALLS = 20;

export interface WorkerSide {
  readonly command: Command;
  /** Does what must happen before and after a call. */
  around<T>(call: () => Promise<T>): Promise<T>;
}

export interface WorkerRoundOptions extends WorkerOptions {
  readonly calls?: number | undefined;
  readonly warmup?: number | undefined;
  readonly order?: "random" | "fixed" | undefined;
  readonly onCommand?: ((argv: readonly string[]) => void) | undefined;
}

export function workerMetrics({ metrics }: NumberReader): MetricDefinition[] {
  const times = [METRIC.wall, METRIC.wallMean].map((name) => ({
    name,
    unit: "seconds" as const,
    compared: metrics.length === 0,
  }));
  return [...metrics, ...times];
}

/** One round: each side's sample, or the error that ended it. */
export async function workerRound(
  sides: ReadonlyMap<string, WorkerSide>,
  numbers: NumberReader,
  options: WorkerRoundOptions,
): Promise<Map<string, Measurement | Error>> {
  const { calls = USUAL_CALLS, warmup = 0, signal } = options;
  const workers = new Map<string, LiveWorker>();
  const outcomes = new Map<string, Measurement | Error>();
  const values = new Map<string, Record<string, number>[]>();
  try {
    // The first call waits for the loading, so it is never timed.
    for (let call = -1 - warmup; call < calls; call++) {
      const due = [...sides].filter(([name]) => !outcomes.has(name));
      for (const [name, { command, around }] of options.order === "fixed" ? due : shuffled(due, Math.random)) {
        if (!workers.has(name)) options.onCommand?.(command.argv);
        try {
          const { wallSeconds, stdout, stderr } = await around(() =>
            getOrSet(workers, name, () => new LiveWorker(command, options)).call(),
          );
          if (call >= 0)
            getOrSet(values, name, () => []).push({ ...numbers.read(stdout, stderr), [METRIC.wall]: wallSeconds });
        } catch (error) {
          signal?.throwIfAborted();
          outcomes.set(name, error as Error);
          await workers.get(name)?.stop(true);
          workers.delete(name);
        }
      }
    }
  } finally {
    await Promise.all([...workers.values()].map((worker) => worker.stop(signal?.aborted === true)));
  }
  for (const [name, own] of values) if (!outcomes.has(name)) outcomes.set(name, sampleOf(own));
  return outcomes;
}

function sampleOf(calls: readonly Record<string, number>[]): Measurement {
  const column = (name: string): number[] => calls.map((call) => Number(call[name]));
  const typical = Object.keys(calls[0] ?? {}).map((name) => [name, robustCentre(column(name)).value]);
  return { values: { ...Object.fromEntries(typical), [METRIC.wallMean]: mean(column(METRIC.wall)) } };
}
