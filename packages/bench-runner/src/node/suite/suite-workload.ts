import type { Warning } from "@diag/calls";
import { DiagError } from "@diag/calls";
import { at } from "@diag/stats";
import { listSome } from "@diag/terminal";
import { distinctNames, type Sample } from "../../model/experiment.ts";
import type { Command, PluginContext, Subject, Tool } from "../../model/plugins.ts";
import type { Candidate } from "../../model/saved-run.ts";
import type { Revision } from "../git/revisions.ts";
import type { Workload } from "../measure/measure.ts";
import type { Workbench } from "../measure/workbench.ts";
import type { Interpreter } from "./interpreters.ts";

export const USUAL_SUITE_RUNS = 5;

/** An interpreter, and the revision that it was built from if we built it. */
export type SuiteEntry = Interpreter & { readonly revision?: Revision | undefined };

/** The chosen benchmarks, or all that every interpreter has, under each interpreter. */
export async function suiteWorkload(
  entries: readonly SuiteEntry[],
  chosen: readonly string[],
  tools: readonly Tool[],
  bench: Workbench,
): Promise<Workload> {
  const { benchmarks, leftOut, warnings } = commonBenchmarks(entries, chosen);
  const names = distinctNames(entries.map(({ name, revision }) => revision?.name ?? name));
  const subjects = new Map<string, Map<string, Subject>>();
  for (const [index, entry] of entries.entries()) {
    const context: PluginContext = {
      scratchDir: await bench.newScratchDir(),
      run: (command, options) => bench.runner.run(inWorktree(command, entry), options),
    };
    subjects.set(at(names, index), new Map(benchmarks.map((name) => [name, subjectOf(entry, name, context)])));
  }
  return {
    benchmarks,
    candidates: entries.map(
      ({ name, revision }, index): Candidate => ({
        name: at(names, index),
        ...(revision && { commit: revision.commit, track: name }),
      }),
    ),
    tools,
    usualRuns: USUAL_SUITE_RUNS,
    revisions: entries.flatMap(({ revision }) => revision ?? []),
    identity: entries.map(({ program, args, benchmarkArgs, suite }) => [program, args, benchmarkArgs, suite]),
    leftOut,
    warnings,
    async sample(benchmark, candidate, tool, context) {
      const subject = subjects.get(candidate)?.get(benchmark);
      if (!subject) throw new Error(`${candidate} has no benchmark ${benchmark}`);
      let workShare: number | undefined;
      const command = async (): Promise<Command> => {
        const prepared = await subject.command();
        workShare = prepared.workShare;
        return prepared;
      };
      const sample: Sample = await tool.measure({ ...subject, command }, context);
      return workShare === undefined ? sample : { ...sample, circumstances: { ...sample.circumstances, workShare } };
    },
  };
}

function commonBenchmarks(
  interpreters: readonly Interpreter[],
  chosen: readonly string[],
): { benchmarks: string[]; leftOut: string[]; warnings: Warning[] } {
  for (const { suite, files } of interpreters) {
    const unknown = chosen.find((name) => !files.has(name));
    if (unknown === undefined) continue;
    throw new DiagError(
      "no_benchmarks",
      `${suite}: has no benchmark ${unknown}, only ${listSome([...files.keys()], 20)}`,
    );
  }
  const all = [...new Set(interpreters.flatMap(({ files }) => [...files.keys()]))];
  const wanted = chosen.length > 0 ? all.filter((name) => chosen.includes(name)) : all;
  const benchmarks = wanted.filter((name) => interpreters.every(({ files }) => files.has(name)));
  if (benchmarks.length === 0) {
    throw new DiagError(
      "no_benchmarks",
      `${interpreters.map(({ suite }) => suite).join(", ")}: no benchmark is in all`,
    );
  }
  const oneSided = wanted.filter((name) => !benchmarks.includes(name));
  const skipped = chosen.length > 0 ? [] : [...new Set(interpreters.flatMap((one) => one.skipped))];
  const warnings: Warning[] = [];
  if (oneSided.length > 0) {
    warnings.push({ code: "one_sided", message: `Not in every suite, and so not run: ${listSome(oneSided, 8)}.` });
  }
  if (skipped.length > 0) {
    const message = `In a subfolder, a broken link, or named like another benchmark, and so not run: ${listSome(skipped)}.`;
    warnings.push({ code: "skipped", message });
  }
  return { benchmarks, leftOut: [...oneSided, ...skipped], warnings };
}

function subjectOf(entry: SuiteEntry, benchmark: string, context: PluginContext): Subject {
  const { language, program, args, benchmarkArgs, files } = entry;
  const script = {
    interpreter: program,
    interpreterArgs: args,
    file: String(files.get(benchmark)),
    args: benchmarkArgs,
  };
  // A language may compile here, so it is asked once.
  let prepared: Promise<Command> | undefined;
  return {
    benchmark,
    async command() {
      prepared ??= language.command(script, context);
      return inWorktree(await prepared, entry);
    },
    timingCommand: async (resultPath, minSeconds) =>
      inWorktree(await language.timingCommand(script, resultPath, minSeconds, context), entry),
    binaries: async () => (await language.binaries?.(script, context)) ?? [program],
  };
}

function inWorktree(command: Command, { revision }: SuiteEntry): Command {
  return { ...command, cwd: command.cwd ?? revision?.dir };
}
