import { constants } from "node:os";
import type { Warning } from "@diag/calls";
import { findProgram } from "@diag/io/node";
import { at } from "@diag/stats";
import { distinctNames, keyOf, type Sample, SOLE_BENCHMARK } from "../../model/experiment.ts";
import type { Command, PluginContext, Subject, Tool } from "../../model/plugins.ts";
import type { Candidate } from "../../model/saved-run.ts";
import type { Revision } from "../git/revisions.ts";
import { CommandFailure } from "../launch/runner.ts";
import { splitWords } from "../launch/split-words.ts";
import type { Workload } from "../measure/measure.ts";
import type { Workbench } from "../measure/workbench.ts";
import { type CommandLine, type CommandOptions, shellFor } from "./command-lines.ts";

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
  readonly #options: CommandOptions;
  readonly #bench: Workbench;

  constructor(lines: CommandLine[], revisions: Revision[], tools: Tool[], options: CommandOptions, bench: Workbench) {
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
    this.identity = [lines, shell, options.warmup, options.ignoreFailure];
    this.warnings = this.#setsUpEachRun ? [SETUP_EACH_RUN] : [];
    this.revisions = revisions;
    this.#options = options;
    this.#bench = bench;
  }

  async sample(benchmark: string, candidate: string, tool: Tool, context: PluginContext): Promise<Sample> {
    const job = this.#jobs.get(keyOf(benchmark, candidate));
    if (!job) throw new Error(`no command is called ${candidate}`);
    const { ignoreFailure, warmup = 0 } = this.#options;
    const exitCodes: number[] = [];
    const run: PluginContext["run"] = async (command, options) => {
      const finished = await context.run(command, { ignoreFailure, ...options });
      if (!ignoreFailure || options?.ignoreFailure) return finished;
      const { exitCode = 0, stderr } = finished;
      const fault = NEVER_IGNORED.get(exitCode);
      if (fault) throw new CommandFailure(`${fault}, which --ignore-failure does not excuse`, stderr);
      exitCodes.push(exitCode);
      return finished;
    };
    try {
      await this.#setUpFor(job);
      for (let round = 0; round < warmup && !job.warm; round++) await this.#around(job, () => run(job.command));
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
