import { createHash } from "node:crypto";
import {
  DiagError,
  type OptionNames,
  optionWarnings,
  TASK_OPTIONS,
  toJsonNumber,
  validate,
  withWarnings,
} from "@diag/calls";
import { at } from "@diag/stats";
import * as z from "zod";
import { type Change, searchCommits } from "../analyse/bisect/search.ts";
import { type BenchBisection, BISECTION } from "../model/bisection.ts";
import { DEFAULT_CONFIDENCE, marginOf } from "../model/criteria.ts";
import { SAME_CODE } from "../model/experiment.ts";
import { metricOf } from "../model/metric.ts";
import { CommitProbe } from "./bisect/commit-probe.ts";
import { openProgress, saveProgress } from "./bisect/progress-file.ts";
import { type CommandOptions, expandCommands } from "./commands/command-lines.ts";
import { numberReader, type PrintedNumber, printedNumbersSchema } from "./commands/printed-numbers.ts";
import { commitOf, git } from "./git/git.ts";
import { builderFor } from "./git/revisions.ts";
import { type GitOptions, type MeasureOptions, measureOptionsSchema } from "./measure/options.ts";
import { withWorkbench } from "./measure/workbench.ts";
import { processTool } from "./tools/process.ts";

/** The options of `bisectCommits`. */
export interface BisectCommitsOptions
  extends Pick<GitOptions, "build" | "cacheDir">,
    Pick<CommandOptions, "warmup">,
    Pick<
      MeasureOptions,
      "marginPercent" | "confidence" | "timeoutSeconds" | "save" | "resume" | "onCommand" | "signal" | "onProgress"
    > {
  /** A revision of the working folder's repository, and a later one that is slower. */
  readonly good: string;
  readonly bad: string;
  /** Runs in each commit's worktree. */
  readonly command: string;
  /** Runs before each run. */
  readonly prepare?: string | undefined;
  /** A number that the command prints, to judge in place of its time. */
  readonly number?: PrintedNumber | undefined;
  /** The most rounds for one question. Default: 400. */
  readonly maxRuns?: number | undefined;
}

const KNOWN: OptionNames<BisectCommitsOptions> = {
  ...TASK_OPTIONS,
  ...{ good: true, bad: true, command: true, build: true, cacheDir: true, warmup: true, prepare: true, number: true },
  ...{
    maxRuns: true,
    marginPercent: true,
    confidence: true,
    timeoutSeconds: true,
    save: true,
    resume: true,
    onCommand: true,
  },
};
const optionsSchema = measureOptionsSchema
  .pick({ marginPercent: true, confidence: true, timeoutSeconds: true, save: true, resume: true })
  .extend({
    good: z.string().min(1),
    bad: z.string().min(1),
    command: z.string().regex(/\S/, "the command is empty"),
    build: z.string().optional(),
    cacheDir: z.string().optional(),
    warmup: z.int().min(0).optional(),
    prepare: z.string().optional(),
    number: printedNumbersSchema.element.optional(),
    maxRuns: z.int().min(10).max(10_000).optional(),
  });

// Enough for a step of 10% on our noisiest trace (`bench/calibration.ts`).
const USUAL_MAX_ROUNDS = 400;

/**
 * Finds the commit that made a command slower, along the first parents from `bad` back to `good`. Commits are built in
 * worktrees of their own. Rejects with `build_failed` if either end cannot be built or run.
 *
 * @example
 * const found = await bisectCommits({ good: "v1.0", bad: "main", build: "make", command: "./app --check" });
 * console.log(formatBisection(found));
 */
export async function bisectCommits(options: BisectCommitsOptions): Promise<BenchBisection> {
  const {
    prepare,
    number,
    maxRuns = USUAL_MAX_ROUNDS,
    ...checked
  } = validate(optionsSchema, options, "bisectCommits", "invalid_option");
  const { signal, onProgress, onCommand } = options;
  const running = {
    ...checked,
    signal,
    onProgress,
    onCommand,
    commands: [checked.command],
    prepare: prepare === undefined ? [] : [prepare],
  };
  const line = at(expandCommands(running), 0);
  const tool = processTool(numberReader(number && [number]));
  const metric = metricOf(tool.name, at(tool.metrics, 0));
  const margin = marginOf(metric, checked);

  return withWorkbench({ ...running, git: { range: `${checked.good}..${checked.bad}` } }, async (bench) => {
    const build = await builderFor(checked, bench.chores);
    const commits = await commitsBetween(checked.good, checked.bad);
    const ids = commits.map(({ id }) => id);
    const asked = JSON.stringify([
      ids,
      line,
      checked.build,
      checked.warmup,
      number,
      await git(["rev-parse", "--show-prefix"]),
    ]);
    const progress = await openProgress(
      checked.save,
      checked.resume ?? false,
      createHash("sha256").update(asked).digest("hex"),
    );
    const probe = new CommitProbe({ ids, line, tool, metric, build, bench, progress, options: running });
    const { status, overall, step } = await searchCommits(probe, {
      margin: { ...margin, up: metric.higherIsBetter ? margin.down : margin.up },
      alpha: 1 - (checked.confidence ?? DEFAULT_CONFIDENCE),
      maxRounds: maxRuns,
    });
    await saveProgress(checked.save, { ...progress, complete: true });

    const changeOf = ({ value, low, high, rounds }: Change): BenchBisection["overall"] => {
      const [centre, from, to] = metric.higherIsBetter ? [-value, -high, -low] : [value, low, high];
      return { ratio: Math.exp(centre), interval: [Math.exp(from), toJsonNumber(Math.exp(to))], rounds };
    };
    const ranSameCode = progress.warnings.some(({ code }) => code === SAME_CODE);
    const result: BenchBisection = {
      schema: BISECTION,
      status: status === "no_slowdown" && ranSameCode ? "undecided" : status,
      metric: metric.name,
      good: at(commits, 0),
      bad: at(commits, probe.last),
      culprit: status === "found" && step ? at(commits, step.to) : null,
      suspects: step ? commits.slice(step.from + 1, step.to + 1) : [],
      overall: changeOf(overall),
      step: step ? changeOf(step) : null,
      skipped: commits.flatMap((commit) =>
        commit.id in progress.skipped ? { ...commit, reason: String(progress.skipped[commit.id]) } : [],
      ),
      // Once the ends are shown to differ, they did run their own code.
      warnings: step ? [] : progress.warnings,
    };
    return withWarnings(result, optionWarnings("bisectCommits", options, KNOWN));
  });
}

/** Oldest first, with both ends. Each is a child of the one before it. */
async function commitsBetween(good: string, bad: string): Promise<{ id: string; subject: string }[]> {
  const [from, to] = [(await commitOf(good)).id, (await commitOf(bad)).id];
  const log = (...args: string[]): Promise<string> =>
    git(["log", "--no-show-signature", "--format=%H%x00%P%x00%s", ...args, "--"]);
  const lines = [await log("-1", from), ...(await log("--ancestry-path", `${from}..${to}`)).split("\n")];
  const byId = new Map(
    lines
      .map((line) => line.split("\0"))
      .map(([id = "", parents = "", subject = ""]) => [id, { id, parents, subject }]),
  );
  if (from === to || !byId.has(to)) throw new DiagError("invalid_option", `${good}: is no ancestor of ${bad}`);
  const commits: { id: string; subject: string }[] = [];
  for (let commit = byId.get(to); commit; ) {
    commits.push({ id: commit.id, subject: commit.subject });
    commit = byId.get(commit.parents.split(" ").find((parent) => byId.has(parent)) ?? "");
  }
  return commits.reverse();
}
