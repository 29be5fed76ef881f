import { constants } from "node:os";
import { DiagError, isError, type Warning } from "@diag/calls";
import { findProgram } from "@diag/io/node";
import { at } from "@diag/stats";
import { distinctNames, keyOf, type Sample, SOLE_BENCHMARK } from "../../model/experiment.ts";
import type { Command, Measurement, PluginContext, Subject, Tool } from "../../model/plugins.ts";
import type { Candidate } from "../../model/saved-run.ts";
import type { Revision } from "../git/revisions.ts";
import { CommandFailure, type LaunchOptions } from "../launch/runner.ts";
import { splitWords } from "../launch/split-words.ts";
import type { Workload } from "../measure/measure.ts";
import type { Workbench } from "../measure/workbench.ts";
import { type CommandLine, type CommandOptions, shellFor } from "./command-lines.ts";
import { numberReader } from "./printed-numbers.ts";
import { type WorkerRoundOptions, workerRound } from "./worker-rounds.ts";

const USUAL_COMMAND_RUNS = 10;

const CRASHES = ["SIGSEGV", "SIGABRT", "SIGBUS", "SIGILL", "SIGFPE", "SIGTRAP", "SIGKILL"] as const;
// A command that ends so has not done its work. The codes are those of every POSIX shell.
const NEVER_IGNORED = new Map([
  [126, "could not be started"],
  [127, "was not found"],
  ...CRASHES.map((name): [number, string] => [128 + constants.signals[name], `killed by ${name}`]),
]);

const SETUP_EACH_RUN: Warning = {
  code: "setup_each_run",
  message:
    "The commands have different set-ups, and one may undo another, so set-up, warm-up and clean-up ran around " +
    "every run. To save that time, prepare each variant in its own folder beforehand.",
};

type Options = CommandOptions & Omit<WorkerRoundOptions, "env">;

/** One command in one folder. */
interface Job {
  readonly line: CommandLine;
  readonly command: Command;
  warm: boolean;
}

/** Commands against each other or, given revisions, each command in one revision against itself in the other. */
export class CommandWorkload implements Workload {
  readonly benchmarks: readonly string[];
  readonly candidates: readonly Candidate[];
  readonly tools: readonly Tool[];
  readonly revisions: readonly Revision[];
  readonly usualRuns = USUAL_COMMAND_RUNS;
  readonly identity: unknown;
  readonly warnings: readonly Warning[];
  readonly #jobs = new Map<string, Job>();
  /** The set-up of each folder, once it has begun, and the jobs that rely on it. */
  readonly #setUp = new Map<string | undefined, { done: Promise<void>; jobs: Set<Job> }>();
  readonly #setsUpEachRun: boolean;
  readonly #options: Options;
  /** The samples of the workers' latest round. */
  #latest: { key: string; outcomes: Map<string, Measurement | Error> } | undefined;
  readonly #failedWorkers = new Set<string>();
  readonly #bench: Workbench;

  constructor(lines: CommandLine[], revisions: Revision[], tools: Tool[], options: Options, bench: Workbench) {
    const names = distinctNames(lines.map(({ name }) => name));
    const shell = shellFor(lines, options.shell);
    for (const [index, line] of lines.entries()) {
      const [name, argv] = [at(names, index), shell ? [...shell, "-c", line.text] : splitWords(line.text)];
      if (revisions.length === 0) this.#jobs.set(keyOf(SOLE_BENCHMARK, name), { line, command: { argv }, warm: false });
      for (const { name: revision, dir } of revisions) {
        this.#jobs.set(keyOf(name, revision), { line, command: { argv, cwd: dir }, warm: false });
      }
    }
    this.benchmarks = revisions.length > 0 ? names : [SOLE_BENCHMARK];
    this.candidates =
      revisions.length > 0
        ? revisions.map(({ name, commit }) => ({ name, commit, track: "" }))
        : lines.map(({ parameters }, index) => ({ name: at(names, index), parameters }));
    this.#setsUpEachRun = new Set(lines.map(({ chores }) => JSON.stringify(chores.setup))).size > 1;
    // Commands in one folder may share files, so they never run at once.
    this.tools = tools.map((tool) =>
      tool.parallel ? { ...tool, parallel: false, measure: tool.measure.bind(tool) } : tool,
    );
    if (options.worker && this.#setsUpEachRun)
      throw new DiagError("invalid_option", "workers are alive at once, so they cannot have different set-ups");
    const added = options.numbers?.length || options.worker ? [options.numbers, options.worker, options.calls] : [];
    this.identity = [lines, shell, options.warmup, options.ignoreFailure, ...added];
    this.warnings = this.#setsUpEachRun ? [SETUP_EACH_RUN] : [];
    this.revisions = revisions;
    this.#options = options;
    this.#bench = bench;
  }

  async sample(
    benchmark: string,
    candidate: string,
    tool: Tool,
    context: PluginContext,
    round: number,
  ): Promise<Sample> {
    if (this.#options.worker) return this.#workerSample(benchmark, candidate, round);
    const job = this.#jobs.get(keyOf(benchmark, candidate));
    if (!job) throw new Error(`no command is called ${candidate}`);
    const { ignoreFailure, warmup = 0 } = this.#options;
    const exitCodes: number[] = [];
    let iteration = "";
    const run: PluginContext["run"] = async (command, options) => {
      const { input: inputPath, output } = job.line;
      const streams: LaunchOptions =
        output === "inherit" ? { inputPath, onOutput: this.#options.onOutput } : { inputPath, output };
      const env = { ...command.env, HYPERFINE_ITERATION: iteration };
      const finished = await context.run(
        { ...command, env },
        { ...streams, ignoreFailure: Boolean(ignoreFailure), ...options },
      );
      if (!ignoreFailure || options?.ignoreFailure) return finished;
      const { exitCode = 0, stderr } = finished;
      const fault = NEVER_IGNORED.get(exitCode);
      if (fault) throw new CommandFailure(`${fault}, which --ignore-failure does not excuse`, stderr);
      if (ignoreFailure !== true && exitCode !== 0 && !ignoreFailure.includes(exitCode))
        throw new CommandFailure(`exited with ${exitCode}`, stderr);
      exitCodes.push(exitCode);
      return finished;
    };
    try {
      await this.#setUpFor(job);
      for (let nth = 0; nth < warmup && !job.warm; nth++) {
        iteration = `warmup-${nth}`;
        await this.#around(job, () => run(job.command));
      }
      iteration = String(round);
      job.warm = !this.#setsUpEachRun;
      exitCodes.length = 0;
      const sample: Sample = await this.#around(job, () => tool.measure(subjectOf(job), { ...context, run }));
      return exitCodes.length > 0 ? { ...sample, circumstances: { ...sample.circumstances, exitCodes } } : sample;
    } finally {
      if (this.#setsUpEachRun) await this.cleanUp();
    }
  }

  /** Runs each distinct clean-up command in the folders that were set up. */
  async cleanUp(): Promise<void> {
    const jobs = [...this.#setUp.values()].flatMap((folder) => [...folder.jobs]);
    this.#setUp.clear();
    const distinct = new Map(jobs.map((job) => [JSON.stringify([job.command.cwd, job.line.chores.cleanup]), job]));
    for (const job of distinct.values()) await this.#chore(job, "cleanup");
  }

  /** The first candidate that is asked for a round has that round taken for all. */
  async #workerSample(benchmark: string, candidate: string, round: number): Promise<Sample> {
    const key = keyOf(benchmark, String(round));
    if (this.#latest?.key !== key) {
      const jobs = this.candidates.flatMap(({ name }) => {
        const job = this.#failedWorkers.has(keyOf(benchmark, name))
          ? undefined
          : this.#jobs.get(keyOf(benchmark, name));
        return job ? { name, job } : [];
      });
      for (const { job } of jobs) await this.#setUpFor(job);
      const sides = new Map(
        jobs.map(({ name, job }) => [
          name,
          { command: job.command, around: <T>(call: () => Promise<T>) => this.#around(job, call) },
        ]),
      );
      const onOutput = jobs.some(({ job }) => job.line.output) ? this.#options.onOutput : undefined;
      const options = { ...this.#options, onOutput, env: this.#bench.env };
      this.#latest = { key, outcomes: await workerRound(sides, numberReader(options.numbers), options) };
    }
    const outcome = this.#latest.outcomes.get(candidate) ?? new Error(`no command is called ${candidate}`);
    if (!isError(outcome)) return outcome;
    this.#failedWorkers.add(keyOf(benchmark, candidate));
    throw outcome;
  }

  #setUpFor(job: Job): Promise<void> {
    const folder = this.#setUp.get(job.command.cwd) ?? { done: this.#chore(job, "setup"), jobs: new Set<Job>() };
    this.#setUp.set(job.command.cwd, folder);
    folder.jobs.add(job);
    return folder.done;
  }

  async #around<T>(job: Job, runOnce: () => Promise<T>): Promise<T> {
    await this.#chore(job, "prepare");
    try {
      return await runOnce();
    } finally {
      await this.#chore(job, "conclude");
    }
  }

  async #chore({ line, command }: Job, kind: keyof CommandLine["chores"]): Promise<void> {
    const argv = line.chores[kind];
    if (!argv) return;
    await this.#bench.chores.run({ argv, cwd: command.cwd }).catch((error: unknown) => {
      throw error instanceof CommandFailure
        ? new CommandFailure(`its ${kind} command ${error.message}`, error.stderr)
        : error;
    });
  }
}

function subjectOf({ line, command }: Job): Subject {
  return {
    benchmark: line.name,
    command: async () => command,
    async binaries() {
      const [program = ""] = splitWords(line.text);
      return [findProgram(program, command.cwd) ?? program];
    },
  };
}
