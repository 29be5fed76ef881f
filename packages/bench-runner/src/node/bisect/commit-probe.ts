import { DiagError, isDiagError, type TaskOptions } from "@diag/calls";
import { at } from "@diag/stats";
import type { Probe } from "../../analyse/bisect/search.ts";
import type { Metric } from "../../model/metric.ts";
import type { Tool } from "../../model/plugins.ts";
import type { CommandLine, CommandOptions } from "../commands/command-lines.ts";
import { CommandWorkload } from "../commands/command-workload.ts";
import { commitOf } from "../git/git.ts";
import type { Builder, Revision } from "../git/revisions.ts";
import { watchRevisions } from "../git/same-code.ts";
import { CommandFailure } from "../launch/runner.ts";
import { shuffled } from "../measure/rounds.ts";
import type { Workbench } from "../measure/workbench.ts";
import { type SavedBisection, saveProgress } from "./progress-file.ts";

export interface ProbeSetting {
  /** Oldest first, from the good one. */
  readonly ids: readonly string[];
  readonly line: CommandLine;
  readonly tool: Tool;
  readonly metric: Metric;
  readonly build: Builder;
  readonly bench: Workbench;
  readonly progress: SavedBisection;
  readonly options: CommandOptions & TaskOptions & { readonly save?: string | undefined };
}

/** Builds commits as the search asks for them, and takes the rounds that are not saved yet. */
export class CommitProbe implements Probe {
  readonly last: number;
  readonly #setting: ProbeSetting;
  readonly #built = new Map<number, { revision: Revision; workload: CommandWorkload }>();

  constructor(setting: ProbeSetting) {
    this.last = setting.ids.length - 1;
    this.#setting = setting;
  }

  async round(purpose: string, commits: readonly number[], nth: number): Promise<readonly number[] | undefined> {
    const { ids, progress, options } = this.#setting;
    const key = [purpose, ...commits].join(" ");
    const rounds = progress.rounds[key] ?? [];
    if (rounds[nth]) return rounds[nth];
    if (commits.some((index) => at(ids, index) in progress.skipped)) return undefined;
    // The ends' first round shows whether each side runs its own code.
    const check = purpose === "ends" && nth === 0 ? await this.#watchEnds() : undefined;
    const values = new Map<number, number>();
    for (const index of shuffled(commits, Math.random)) {
      const value = await this.#orSkip(index, () => this.#sample(index, nth));
      if (value === undefined) break;
      values.set(index, value);
    }
    const round = values.size === commits.length ? commits.map((index) => Number(values.get(index))) : undefined;
    if (round) progress.rounds[key] = [...rounds, round];
    if (check) progress.warnings = await check();
    await saveProgress(options.save, progress);
    return round;
  }

  async #watchEnds(): ReturnType<typeof watchRevisions> {
    return watchRevisions((await this.#build(0)).revision, (await this.#build(this.last)).revision);
  }

  async #build(index: number): Promise<{ revision: Revision; workload: CommandWorkload }> {
    const known = this.#built.get(index);
    if (known) return known;
    const { ids, line, tool, build, bench, options } = this.#setting;
    const name = at(ids, index).slice(0, 8);
    this.#report(`Building ${name}`);
    const revision = await build(name, await commitOf(at(ids, index)));
    const built = { revision, workload: new CommandWorkload([line], [revision], [tool], options, bench) };
    this.#built.set(index, built);
    return built;
  }

  async #sample(index: number, nth: number): Promise<number> {
    const { line, tool, metric, bench } = this.#setting;
    const { revision, workload } = await this.#build(index);
    this.#report(`Round ${nth + 1}: ${revision.name}`);
    const { values } = await bench.withScratchDir((scratchDir) =>
      workload.sample(
        line.name,
        revision.name,
        tool,
        { scratchDir, run: (command, options) => bench.runner.run(command, options) },
        nth,
      ),
    );
    const value = Number(values[metric.name]);
    if (!(value > 0)) throw new CommandFailure(`gave no ${metric.name} above 0`);
    return Math.log(value) * (metric.higherIsBetter ? -1 : 1);
  }

  /** A commit that does not build or run is passed over, unless it is an end. */
  async #orSkip(index: number, work: () => Promise<number>): Promise<number | undefined> {
    const { ids, progress, options } = this.#setting;
    try {
      return await work();
    } catch (error) {
      options.signal?.throwIfAborted();
      const isBuild = isDiagError(error) && error.code === "build_failed";
      if (!isBuild && !(error instanceof CommandFailure)) throw error;
      const lastWords = error instanceof CommandFailure ? error.stderr.trim().split("\n").at(-1) : "";
      const reason = `${isBuild ? "" : "the command "}${error.message.replace(/^\w{8}: /, "")}${lastWords && `: ${lastWords}`}`;
      if (index === 0 || index === this.last)
        throw new DiagError("build_failed", `${at(ids, index).slice(0, 8)}, an end of the search: ${reason}`, {
          cause: error,
        });
      progress.skipped[at(ids, index)] = reason;
      return undefined;
    }
  }

  #report(label: string): void {
    const total = Math.max(this.#built.size + 1, 2 + Math.ceil(Math.log2(this.last)));
    this.#setting.options.onProgress?.({ label, done: this.#built.size, total });
  }
}
