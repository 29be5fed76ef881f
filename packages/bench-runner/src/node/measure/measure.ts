import { createHash } from "node:crypto";
import { availableParallelism } from "node:os";
import { basename } from "node:path";
import type { Warning } from "@diag/calls";
import { DiagError, mapLimited } from "@diag/calls";
import { buildReport } from "../../build-report.ts";
import { checkMetricNames, criteriaSchema, DEFAULT_CONFIDENCE, isCompared } from "../../model/criteria.ts";
import { experimentOf, type Sample } from "../../model/experiment.ts";
import { metricOf } from "../../model/metric.ts";
import type { PluginContext, Tool } from "../../model/plugins.ts";
import type { BenchReport } from "../../model/report.ts";
import { type Candidate, SAVED_RUN, type SavedRun } from "../../model/saved-run.ts";
import { commitOf, lineagesOf } from "../git/git.ts";
import type { Revision } from "../git/revisions.ts";
import { uncommittedWarnings, watchRevisions } from "../git/same-code.ts";
import { requireProgram } from "../launch/require-program.ts";
import { busyWarnings, describeMachine, firstIsolatedCpu } from "./machine.ts";
import type { MeasureOptions } from "./options.ts";
import { trackProgress } from "./progress.ts";
import { Recorder } from "./recorder.ts";
import { type Contest, runRounds } from "./rounds.ts";
import { samplingPlan } from "./sampling-plan.ts";
import type { Workbench } from "./workbench.ts";

/** What to measure, whether it came from a suite or from commands. */
export interface Workload {
  readonly benchmarks: readonly string[];
  readonly candidates: readonly Candidate[];
  readonly tools: readonly Tool[];
  readonly usualRuns: number;
  /** With `git`, the baseline and the candidate. */
  readonly revisions: readonly Revision[];
  /** Benchmarks that were found and are not run. */
  readonly leftOut?: readonly string[];
  /** All that decides what the samples mean, as JSON. A run resumes only when this is the same. */
  readonly identity: unknown;
  readonly warnings: readonly Warning[];
  /** Has `tool` measure one benchmark under one candidate, with whatever must happen around that. */
  sample(benchmark: string, candidate: string, tool: Tool, context: PluginContext, round: number): Promise<Sample>;
}

const WARNINGS = {
  fixedOrder: {
    code: "fixed_order",
    message: "The candidates ran in a fixed order, so whatever favours running first or last is in the ratios.",
  },
  portable: {
    code: "portable_launcher",
    message:
      "Commands were started through Node, since exact timing needs 64-bit Linux and koffi " +
      "(npm install --include=optional koffi). " +
      "Wall times include a few milliseconds of start-up, and CPU time and memory are unavailable.",
  },
} as const;

/** Samples the workload in interleaved rounds, saves the samples if asked, and reports on them. */
export async function measure(workload: Workload, options: MeasureOptions, bench: Workbench): Promise<BenchReport> {
  if (options.resume && options.save === undefined) throw new DiagError("invalid_option", "--resume needs --save FILE");
  const cpu = await pinnedCpu(options, bench);
  const contests = workload.tools.map((tool) => contestsOf(tool, workload, options, bench, cpu));
  const { fresh, fingerprints } = await newRun(workload, options, contests.flat());
  checkMetricNames(fresh.metrics, options);

  const recorder = await Recorder.open(fresh, options.save, options.resume ?? false, fingerprints);
  const { run } = recorder;
  const warn = (...warnings: Warning[]): void => {
    run.warnings.push(...warnings.filter(({ code }) => !run.warnings.some((known) => known.code === code)));
  };
  let complete = false;
  try {
    if (workload.tools.some(({ metrics }) => metrics.some(({ repeatable }) => !repeatable)))
      warn(...(await busyWarnings()));
    const [base, head] = workload.revisions;
    if (base) warn(...(await uncommittedWarnings(workload.revisions)));
    const checkRevisions = base && head && (await watchRevisions(base, head));
    const earlierEvents = run.events.length;
    await runContests(contests, recorder, options);
    const hasSampled = run.events.slice(earlierEvents).some(({ type }) => type === "sample");
    if (checkRevisions && hasSampled) warn(...(await checkRevisions()));
    if (bench.runner.usedPortableLauncher && workload.tools.some(({ name }) => name === "process"))
      warn(WARNINGS.portable);
    if (run.order === "fixed" && run.candidates.length > 1) warn(WARNINGS.fixedOrder);
    complete = true;
  } finally {
    await recorder.save(complete);
  }
  return buildReport(experimentOf(run));
}

async function pinnedCpu(options: MeasureOptions, bench: Workbench): Promise<number | undefined> {
  const cpu = options.cpu ?? (await firstIsolatedCpu());
  if (cpu === undefined) return undefined;
  requireProgram("taskset", "pinning to a CPU", "util-linux");
  const canPin = await bench.chores
    .run({ argv: ["taskset", "--cpu-list", String(cpu), "true"] })
    .catch(() => undefined);
  if (!canPin && options.cpu !== undefined) throw new DiagError("invalid_option", `CPU ${cpu} is not ours to run on`);
  return canPin ? cpu : undefined;
}

function contestsOf(
  tool: Tool,
  workload: Workload,
  options: MeasureOptions,
  bench: Workbench,
  cpu: number | undefined,
): Contest[] {
  const candidates = workload.candidates.map(({ name }) => name);
  const run: PluginContext["run"] = (command, runOptions) =>
    bench.runner.run(command, { ...runOptions, cpu: tool.parallel ? undefined : cpu });
  return workload.benchmarks.map((benchmark) => ({
    benchmark,
    tool: tool.name,
    metrics: tool.metrics.map((metric) => metricOf(tool.name, metric)),
    candidates,
    plan: samplingPlan(tool, options, workload.usualRuns, candidates.length > 1),
    concurrency: tool.parallel ? availableParallelism() : 1,
    measure: (candidate, round) =>
      bench.withScratchDir((scratchDir) => workload.sample(benchmark, candidate, tool, { scratchDir, run }, round)),
  }));
}

async function newRun(
  workload: Workload,
  options: MeasureOptions,
  contests: readonly Contest[],
): Promise<{ fresh: SavedRun; fingerprints: string[] }> {
  const order = options.order ?? "random";
  const criteria = criteriaSchema.parse(options);
  const metrics = workload.tools.flatMap((tool) => tool.metrics.map((metric) => metricOf(tool.name, metric)));
  const { identity, benchmarks, candidates } = workload;
  const asked = [
    identity,
    benchmarks,
    candidates,
    metrics,
    order,
    criteria,
    contests.map(({ plan }) => plan),
    options.cpu,
  ];
  const now = JSON.stringify(asked);
  const earlier = workload.revisions.reduce(
    (text, { worktree, earlierWorktree = worktree }) => text.replaceAll(basename(worktree), basename(earlierWorktree)),
    now,
  );
  const hash = (text: string): string => createHash("sha256").update(text).digest("hex");
  const isSaved = options.save !== undefined;
  const commit = isSaved ? await commitOf("HEAD").catch(() => null) : null;
  const commitIds = [commit, ...workload.revisions.map((one) => one.commit)].flatMap((one) => one?.id ?? []);
  const fresh: SavedRun = {
    schema: SAVED_RUN,
    id: "",
    fingerprint: hash(now),
    complete: false,
    startedAt: new Date().toISOString(),
    machine: describeMachine(),
    commit,
    lineages: await lineagesOf(isSaved ? commitIds : []),
    order,
    criteria,
    benchmarks: [...benchmarks],
    leftOut: workload.leftOut && [...workload.leftOut],
    candidates: [...candidates],
    metrics,
    warnings: [...workload.warnings],
    events: [],
  };
  return { fresh, fingerprints: [now, earlier].map(hash) };
}

async function runContests(byTool: readonly Contest[][], recorder: Recorder, options: MeasureOptions): Promise<void> {
  const { order, criteria, metrics, benchmarks, candidates, events } = recorder.run;
  const comparisons = metrics.filter((metric) => isCompared(metric, criteria)).length * benchmarks.length;
  const alpha = (1 - (criteria.confidence ?? DEFAULT_CONFIDENCE)) / (comparisons * (candidates.length - 1));
  const noteProgress = trackProgress(byTool.flat(), options.onProgress);
  for (const contests of byTool) {
    const atOnce = Math.max(1, Math.floor((contests[0]?.concurrency ?? 1) / candidates.length));
    await mapLimited(contests, atOnce, async (contest) => {
      await runRounds(contest, events, {
        order,
        random: Math.random,
        criteria,
        alpha,
        signal: options.signal,
        record: (event) => recorder.record(event),
        onRound: (rounds, elapsedSeconds) => noteProgress(contest, rounds, elapsedSeconds),
      });
      noteProgress(contest, contest.plan.maxRuns, 0);
    });
  }
}
