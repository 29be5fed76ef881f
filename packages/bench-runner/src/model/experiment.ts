import type { Warning } from "@diag/calls";
import { getOrSet } from "@diag/stats";
import type { VerdictOptions } from "./criteria.ts";
import type { Metric } from "./metric.ts";
import type { Measurement } from "./plugins.ts";
import type {
  Candidate,
  Circumstances,
  Failure,
  Lineage,
  Look,
  Machine,
  RunEvent,
  SavedRun,
  Spread,
} from "./saved-run.ts";

/** The benchmark's name where there is only one: commands that are compared with each other. */
export const SOLE_BENCHMARK = "";

// A run that was cut short was not meant to be looked at there, so it gets a small share.
const UNPLANNED_LOOK: Look = { errorShare: 0.05 };

/** The code of the warning that both revisions of a run were the same code. */
export const SAME_CODE = "same_code";

/** A measurement, with what the built-in tools and workloads know about it. */
export type Sample = Measurement & { readonly circumstances?: Circumstances | undefined };

/** The samples of one benchmark under one candidate. */
export interface Series {
  readonly benchmark: string;
  readonly candidate: string;
  /** By metric, in run order. */
  readonly samples: Map<string, number[]>;
  readonly unavailable: Set<string>;
  /** By tool. */
  readonly functions: Map<string, Readonly<Record<string, number>>>;
  /** By tool. */
  readonly circumstances: Map<string, Circumstances>;
  failure: Failure | null;
}

/** Samples from any source. The first candidate is the baseline. */
export interface Experiment {
  readonly benchmarks: readonly string[];
  readonly candidates: readonly Candidate[];
  readonly metrics: readonly Metric[];
  readonly series: readonly Series[];
  /** True only when the candidates' n-th samples were taken side by side. */
  readonly paired: boolean;
  readonly criteria: VerdictOptions;
  readonly warnings: readonly Warning[];
  /** How sampling ended, which decides the false-alarm budget left to the samples. */
  readonly lookAt: (benchmark: string, tool: string) => Look;
  /** The candidates are two revisions, but nothing that differs between them was run. */
  readonly ranSameCode?: boolean;
  /** What was left out before the samples got here, by name. */
  readonly leftOut?: readonly string[] | undefined;
  /** The warnings of the report that the samples were read from. Those that the rules give again are dropped. */
  readonly earlierWarnings?: readonly Warning[];
  /** Where the samples were joined from several files, the machines of those that tell. */
  readonly machines?: readonly Machine[];
  readonly origin: Origin | null;
}

/** The results of one file. */
export interface Side {
  /** The file's path. */
  readonly label: string;
  /** Its path inside the folder that was given, or else its name. */
  readonly shortName: string;
  readonly experiment: Experiment;
}

/** One metric of one benchmark, under the baseline and under a candidate. */
export interface Match {
  readonly baseline: Series;
  readonly candidate: Series;
  readonly metric: Metric;
}

/** Where and when the samples were taken, as far as the file tells. */
export interface Origin {
  readonly machine?: Machine | undefined;
  readonly startedAt?: string | undefined;
  readonly commit?: KnownCommit | null | undefined;
  readonly lineages?: Readonly<Record<string, Lineage>> | undefined;
}

/** Its id may be abbreviated. */
export interface KnownCommit {
  readonly id: string;
  readonly committedAt?: string | undefined;
}

export function emptySeries(benchmark: string, candidate: string): Series {
  return {
    benchmark,
    candidate,
    samples: new Map(),
    unavailable: new Set(),
    functions: new Map(),
    circumstances: new Map(),
    failure: null,
  };
}

export function spreadOf({ circumstances }: Series, { tool, name }: Metric): Spread | undefined {
  return circumstances.get(tool)?.spreads?.[name];
}

/** A key for maps in which no two lists of names collide. */
export function keyOf(...names: string[]): string {
  return JSON.stringify(names);
}

/** What a result is called: the command, or "nbody (python_new)". */
export function seriesName({ benchmark, candidate }: Pick<Series, "benchmark" | "candidate">): string {
  return benchmark === SOLE_BENCHMARK ? candidate : `${benchmark} (${candidate})`;
}

export function addEvent(series: Series, event: Exclude<RunEvent, { type: "stop" }>): void {
  if (event.type === "failure") {
    series.failure ??= event.failure;
    return;
  }
  if (event.circumstances) {
    const earlier = series.circumstances.get(event.tool);
    const codes = [earlier, event.circumstances].flatMap((one) => one?.exitCodes ?? []);
    const exitCodes = codes.length > 0 ? [...new Set(codes)].sort((a, b) => a - b) : undefined;
    series.circumstances.set(event.tool, { ...earlier, ...event.circumstances, ...(exitCodes && { exitCodes }) });
  }
  if (event.functions) series.functions.set(event.tool, event.functions);
  for (const [metric, value] of Object.entries(event.values)) {
    // A counter that misses one round would shift all later pairs, so it is dropped whole.
    if (value === null) series.unavailable.add(metric);
    if (value === null || series.unavailable.has(metric)) series.samples.delete(metric);
    else getOrSet(series.samples, metric, () => []).push(value);
  }
}

export function experimentOf(run: SavedRun): Experiment {
  const seriesByKey = new Map<string, Series>();
  const looks = new Map<string, Look>();
  for (const { name } of run.candidates) {
    for (const benchmark of run.benchmarks) seriesByKey.set(keyOf(benchmark, name), emptySeries(benchmark, name));
  }
  for (const event of run.events) {
    if (event.type === "stop") {
      looks.set(keyOf(event.benchmark, event.tool), event);
      continue;
    }
    const series = seriesByKey.get(keyOf(event.benchmark, event.candidate));
    if (series) addEvent(series, event);
  }
  const unfinished = { code: "unfinished", message: "The run did not finish. Repeat its command with --resume." };
  return {
    benchmarks: run.benchmarks,
    candidates: run.candidates,
    metrics: run.metrics,
    series: [...seriesByKey.values()],
    paired: true,
    criteria: run.criteria,
    warnings: run.complete ? run.warnings : [...run.warnings, unfinished],
    lookAt: (benchmark, tool) => looks.get(keyOf(benchmark, tool)) ?? UNPLANNED_LOOK,
    leftOut: run.leftOut,
    ranSameCode: run.warnings.some(({ code }) => code === SAME_CODE),
    origin: { machine: run.machine, startedAt: run.startedAt, commit: run.commit, lineages: run.lineages ?? {} },
  };
}

/** Adds "#2", "#3" to names that repeat. */
export function distinctNames(names: readonly string[]): string[] {
  const taken = new Set<string>();
  return names.map((name) => {
    let distinct = name;
    for (let copy = 2; taken.has(distinct); copy++) distinct = `${name} #${copy}`;
    taken.add(distinct);
    return distinct;
  });
}
