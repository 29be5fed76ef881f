import type { BenchReport, CompareResultsOptions, RunSuiteOptions } from "@diag/bench-runner";
import { DiagError } from "@diag/calls";
import { inert, shellWords } from "@diag/terminal";
import { type Command, InvalidArgumentError, Option } from "commander";
import { positiveNumber, repeated, wholeNumber } from "../../arguments.ts";
import type { Host } from "../../host.ts";

export interface VerdictFlags {
  margin?: number;
  limit?: Record<string, number>;
  metric?: string[];
  confidence?: number;
  html?: string;
  json?: true;
}

export interface MeasureFlags extends VerdictFlags {
  tool?: string[];
  event?: string[];
  callgrindOutDir?: string;
  runs?: number;
  minRuns?: number;
  maxRuns?: number;
  maxTime?: number;
  timeout?: number;
  order?: "random" | "fixed";
  cpu?: number;
  git?: string;
  uncommitted?: true;
  build?: string;
  cacheDir?: string;
  save?: string;
  resume?: true | string;
  failIfSlower?: true;
  verbose?: true;
}

export function addVerdictFlags(command: Command): Command {
  return command
    .optionsGroup("Verdicts:")
    .option("--margin <percent>", "the change that is allowed (default: 2; 0.5 for counts)", percent)
    .option("--limit <metric=percent>", "one metric's margin; may repeat", limit)
    .option("--metric <name>", "compare only this metric; may repeat", repeated)
    .option("--confidence <level>", "the chance that all intervals hold at once (default: 0.95)", positiveNumber)
    .optionsGroup("Output:")
    .option("--html <file>", "also write a page")
    .option("--json", "print JSON");
}

export function addMeasureFlags(command: Command): Command {
  command
    .optionsGroup("Sampling:")
    .option("--event <name>", "an event for perfstat; may repeat (default: task-clock, instructions)", repeated)
    .option("--callgrind-out-dir <dir>", "keep callgrind's profiles here")
    .addOption(
      new Option("-r, --runs <n>", "exactly this many rounds").argParser(wholeNumber).conflicts(["minRuns", "maxRuns"]),
    )
    .option("-m, --min-runs <n>", "at least this many rounds (default: 10 for exec, 5 for run)", wholeNumber)
    .option("-M, --max-runs <n>", "at most this many rounds (default: 200)", wholeNumber)
    .option(
      "--max-time <seconds>",
      "stop a benchmark after this long (default: 10; 3 with nothing to compare)",
      positiveNumber,
    )
    .option("--timeout <seconds>", "fail a run that takes longer", positiveNumber)
    .addOption(new Option("--order <order>", "the order within a round (default: random)").choices(["random", "fixed"]))
    .option("--cpu <n>", "pin to this CPU (default: the first isolated one)", wholeNumber)
    .option("--git <base...head>", "compare two revisions, each in a worktree of its own")
    .option("--uncommitted", "with --git: measure HEAD with the edits to its tracked files")
    .option("--build <command>", "with --git: builds a revision; the result is cached")
    .option("--cache-dir <dir>", "with --git: where builds are kept");
  return addVerdictFlags(command)
    .option("--save <file>", "save the samples as they are taken")
    .option("--resume [file]", "continue the run in the saved file")
    .option("--fail-if-slower", "exit 1 on a verdict of slower, or if nothing could be compared")
    .option("-v, --verbose", "log each command to stderr");
}

export function verdictOptions(flags: VerdictFlags): CompareResultsOptions {
  return { marginPercent: flags.margin, limits: flags.limit, metrics: flags.metric, confidence: flags.confidence };
}

export function measureOptions(flags: MeasureFlags, host: Host): Omit<RunSuiteOptions, "interpreters"> {
  const { git: range, build, cacheDir, uncommitted } = flags;
  if (range === undefined && (build ?? cacheDir ?? uncommitted) !== undefined) {
    throw new DiagError("invalid_option", "--build, --cache-dir and --uncommitted go with --git");
  }
  return {
    ...host.task,
    ...verdictOptions(flags),
    tools: flags.tool,
    events: flags.event,
    callgrindOutDir: flags.callgrindOutDir,
    runs: flags.runs,
    minRuns: flags.minRuns,
    maxRuns: flags.maxRuns,
    maxSeconds: flags.maxTime,
    timeoutSeconds: flags.timeout,
    order: flags.order,
    cpu: flags.cpu,
    git: range === undefined ? undefined : { range, build, cacheDir, uncommitted },
    save: typeof flags.resume === "string" ? flags.resume : flags.save,
    resume: flags.resume !== undefined,
    onCommand: flags.verbose && ((argv) => host.log(inert(shellWords(argv)))),
  };
}

/** Sets the exit code and writes the page, if one was asked for. */
export async function concludeReport(
  report: BenchReport,
  flags: VerdictFlags,
  gates: boolean,
  host: Host,
): Promise<void> {
  if (report.results.some(({ status }) => status !== "ok") || (gates && failsGate(report, host))) host.markFinding();
  if (flags.html === undefined) return;
  const { renderReport } = await import("@diag/bench-runner");
  await host.writeReport("html", flags.html, renderReport(report));
}

function failsGate({ comparisons }: BenchReport, host: Host): boolean {
  if (comparisons.some(({ verdict, withheld }) => verdict === "slower" || withheld === "ended_differently"))
    return true;
  // An endless interval, from one sample a side, could not have shown any change.
  if (comparisons.some(({ withheld, interval }) => !withheld && Number.isFinite(interval[1]))) return false;
  host.log("diag: the gate fails, since no comparison could have shown a slowdown");
  return true;
}

export function percent(text: string): number {
  if (!/^\d*\.?\d+%?$/.test(text.trim())) throw new InvalidArgumentError("Expected a percentage, such as 2.5.");
  return Number.parseFloat(text);
}

function limit(text: string, earlier: Record<string, number> = {}): Record<string, number> {
  const [, metric, value] = /^(.+)=([^=]+)$/.exec(text) ?? [];
  if (!metric || !value) throw new InvalidArgumentError("Expected METRIC=PERCENT, such as cg_instructions=0.5.");
  return { ...earlier, [metric]: percent(value) };
}
