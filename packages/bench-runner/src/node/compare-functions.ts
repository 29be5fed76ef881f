import { setImmediate } from "node:timers/promises";
import { type OptionNames, optionWarnings, TASK_OPTIONS, type TaskOptions, validate, withWarnings } from "@diag/calls";
import * as z from "zod";
import { VERDICT_OPTIONS, type VerdictOptions } from "../model/criteria.ts";
import { SOLE_BENCHMARK } from "../model/experiment.ts";
import { METRIC } from "../model/metric.ts";
import type { BenchReport } from "../model/report.ts";
import { measure, type Workload } from "./measure/measure.ts";
import { type MeasureOptions, measureOptionsSchema } from "./measure/options.ts";
import { withWorkbench } from "./measure/workbench.ts";

/** The options of `compareFunctions`. */
export interface CompareFunctionsOptions
  extends VerdictOptions,
    TaskOptions,
    Pick<MeasureOptions, "runs" | "minRuns" | "maxRuns" | "maxSeconds"> {
  /** The shortest batch of calls that makes a sample. Default: 0.01. */
  readonly minSeconds?: number | undefined;
}

const KNOWN: OptionNames<CompareFunctionsOptions> = {
  ...VERDICT_OPTIONS,
  ...TASK_OPTIONS,
  runs: true,
  minRuns: true,
  maxRuns: true,
  maxSeconds: true,
  minSeconds: true,
};
const optionsSchema = measureOptionsSchema
  .pick({
    marginPercent: true,
    limits: true,
    metrics: true,
    confidence: true,
    runs: true,
    minRuns: true,
    maxRuns: true,
    maxSeconds: true,
  })
  .extend({ minSeconds: z.number().positive().optional() });
const functionsSchema = z
  .record(z.string(), z.function())
  .refine((all) => Object.keys(all).length > 0, "there are none");

const USUAL_ROUNDS = 10;
// Unmeasured batches of every function, so that the compiler has seen them all before any is timed.
const WARMUP_BATCHES = 5;
// Below this, the loop and the call are much of the time.
const CALL_OVERHEAD_SECONDS = 20e-9;

// Results are kept, or the compiler could drop the work that makes them.
const kept: unknown[] = [];

/**
 * Times functions of this process in interleaved rounds, and compares each with the first. A promise is awaited. Return
 * what the function computes, so that the compiler cannot drop the work. A function that throws is in the report.
 *
 * @example
 * const report = await compareFunctions({ json: () => JSON.parse(text), clone: () => structuredClone(value) });
 * console.log(formatReport(report));
 */
export async function compareFunctions(
  functions: Readonly<Record<string, () => unknown>>,
  options: CompareFunctionsOptions = {},
): Promise<BenchReport> {
  validate(functionsSchema, functions, "compareFunctions: functions", "invalid_option");
  const { minSeconds = 0.01, ...checked } = validate(optionsSchema, options, "compareFunctions", "invalid_option");
  const { signal, onProgress } = options;
  const timers = new Map(Object.entries(functions).map(([name, run]) => [name, timerOf(run, minSeconds, signal)]));
  for (let batch = 0; batch < WARMUP_BATCHES; batch++) {
    // A function that throws does so again when it is measured.
    for (const timer of timers.values()) await timer().catch(() => signal?.throwIfAborted());
  }
  const workload: Workload = {
    benchmarks: [SOLE_BENCHMARK],
    candidates: [...timers.keys()].map((name) => ({ name })),
    tools: [
      { name: "function", metrics: [{ name: METRIC.wall, unit: "seconds" }], measure: async () => ({ values: {} }) },
    ],
    usualRuns: USUAL_ROUNDS,
    revisions: [],
    identity: null,
    warnings: [],
    sample: async (_, candidate) => ({ values: { [METRIC.wall]: (await timers.get(candidate)?.()) ?? null } }),
  };
  const measuring = { ...checked, signal, onProgress };
  const report = await withWorkbench(measuring, (bench) => measure(workload, measuring, bench));
  if (report.results.some(({ metrics }) => Number(metrics[0]?.median ?? Infinity) < CALL_OVERHEAD_SECONDS)) {
    const message = "A call takes under 20 ns, much of which is the call itself. Give the functions more work.";
    report.warnings.push({ code: "too_fast", message });
  }
  return withWarnings(report, optionWarnings("compareFunctions", options, KNOWN));
}

/** Gives a function that takes one sample: the seconds a call, in a batch that grows until it is long enough. */
function timerOf(run: () => unknown, minSeconds: number, signal: AbortSignal | undefined): () => Promise<number> {
  let [size, isSized] = [1, false];
  return async () => {
    for (;;) {
      await setImmediate();
      signal?.throwIfAborted();
      const seconds = await timeBatch(run, size);
      // Once sized, no batch is thrown away for being short, which would favour the slow ones.
      const [each, counts] = [seconds / size, isSized || seconds >= minSeconds];
      if (seconds < minSeconds) size = Math.ceil(size * Math.min(10, (1.2 * minSeconds) / seconds));
      isSized = counts;
      if (counts) return each;
    }
  };
}

async function timeBatch(run: () => unknown, size: number): Promise<number> {
  const startMs = performance.now();
  for (let call = 0; call < size; call++) {
    kept[0] = run();
    if (typeof (kept[0] as PromiseLike<unknown> | undefined)?.then === "function") kept[0] = await kept[0];
  }
  const seconds = (performance.now() - startMs) / 1000;
  if (/Generator\]$/.test(Object.prototype.toString.call(kept.pop())))
    throw new Error("gives a generator, whose body nothing would run");
  return seconds;
}
