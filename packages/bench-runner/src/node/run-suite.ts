import { DiagError, type OptionNames, optionWarnings, validate, withWarnings } from "@diag/calls";
import * as z from "zod";
import type { Language, Tool } from "../model/plugins.ts";
import type { BenchReport } from "../model/report.ts";
import { buildRevisions } from "./git/revisions.ts";
import { measure } from "./measure/measure.ts";
import {
  gitOptionWarnings,
  MEASURE_OPTIONS,
  type MeasureOptions,
  measureOptionsSchema,
  toolsSchema,
} from "./measure/options.ts";
import { type Workbench, withWorkbench } from "./measure/workbench.ts";
import { type InterpreterOptions, resolveInterpreter } from "./suite/interpreters.ts";
import { javascript } from "./suite/languages/javascript.ts";
import { python } from "./suite/languages/python.ts";
import { type SuiteEntry, suiteWorkload, USUAL_SUITE_RUNS } from "./suite/suite-workload.ts";
import { chooseTools } from "./tools/choose-tools.ts";
import { timeTool } from "./tools/time.ts";

/** The options of `runSuite`. */
export interface RunSuiteOptions extends MeasureOptions {
  /** The first is the baseline. With `git`, give one: it runs in each revision's worktree. */
  readonly interpreters: readonly InterpreterOptions[];
  /** "time", "perfstat", "size", "callgrind", or tools of your own. Default: "time". */
  readonly tools?: readonly (string | Tool)[] | undefined;
  /** Exact names. Default: all that every interpreter's suite has. */
  readonly benchmarks?: readonly string[] | undefined;
  /** "python", "javascript", or languages of your own. Default: whichever built-in one fits. */
  readonly languages?: readonly (string | Language)[] | undefined;
  /** The shortest batch of calls that `time` takes as a sample. Default: 0.1, or what makes 0.5 in all. */
  readonly minSeconds?: number | undefined;
}

const KNOWN: OptionNames<RunSuiteOptions> = {
  ...MEASURE_OPTIONS,
  interpreters: true,
  tools: true,
  benchmarks: true,
  languages: true,
  minSeconds: true,
};
const KNOWN_OF_INTERPRETER: OptionNames<InterpreterOptions> = {
  program: true,
  suite: true,
  name: true,
  args: true,
  benchmarkArgs: true,
};

const BUILT_IN_LANGUAGES = [python, javascript];
// The original's one batch. Ours add up to at least that.
const TOTAL_BATCH_SECONDS = 0.5;

const words = z.union([z.string(), z.array(z.string())]).optional();
const languageShape = z.object({
  name: z.string(),
  extensions: z.array(z.string()),
  interpreterPattern: z.instanceof(RegExp),
  command: z.function(),
  timingCommand: z.function(),
});
const optionsSchema = measureOptionsSchema.extend({
  interpreters: z
    .array(
      z.object({
        program: z.string().min(1),
        suite: z.string(),
        name: z.string().optional(),
        args: words,
        benchmarkArgs: words,
      }),
    )
    .min(1),
  tools: toolsSchema.min(1).optional(),
  benchmarks: z.array(z.string()).optional(),
  languages: z
    .array(z.union([z.string(), languageShape]))
    .min(1)
    .optional(),
  minSeconds: z.number().positive().optional(),
});

/**
 * Measures a folder of Python or JavaScript benchmarks under each interpreter, in interleaved rounds, and compares
 * each with the first. A benchmark that fails is in the report; bad options reject with a `DiagError`.
 *
 * @example
 * const report = await runSuite({
 *   interpreters: [
 *     { program: "out/base/bin/python", suite: "benchmarks" },
 *     { program: "out/new/bin/python", suite: "benchmarks" },
 *   ],
 *   tools: ["time", "callgrind"],
 * });
 * console.log(formatReport(report));
 */
export async function runSuite(options: RunSuiteOptions): Promise<BenchReport> {
  validate(optionsSchema, options, "runSuite", "invalid_option");
  const fewestRuns = Math.min(
    options.runs ?? options.minRuns ?? Infinity,
    options.maxRuns ?? Infinity,
    USUAL_SUITE_RUNS,
  );
  const timer = timeTool(options.minSeconds ?? TOTAL_BATCH_SECONDS / fewestRuns);
  const tools = chooseTools(options.tools ?? ["time"], timer, options);
  const report = await withWorkbench(options, async (bench) => {
    const entries = await resolveEntries(options, bench);
    return measure(await suiteWorkload(entries, options.benchmarks ?? [], tools, bench), options, bench);
  });
  return withWarnings(report, [
    ...optionWarnings("runSuite", options, KNOWN),
    ...options.interpreters.flatMap((one) => optionWarnings("runSuite's interpreter", one, KNOWN_OF_INTERPRETER)),
    ...gitOptionWarnings("runSuite", options),
  ]);
}

async function resolveEntries(options: RunSuiteOptions, bench: Workbench): Promise<SuiteEntry[]> {
  const languages = (options.languages ?? BUILT_IN_LANGUAGES).map(languageOf);
  const { interpreters, git } = options;
  if (!git) return Promise.all(interpreters.map((one) => resolveInterpreter(one, languages, process.cwd())));

  const [interpreter, another] = interpreters;
  if (!interpreter || another)
    throw new DiagError("invalid_option", "--git takes one interpreter, to run in both revisions");
  const revisions = await buildRevisions(git, bench.chores, options);
  return Promise.all(
    revisions.map(async (revision) => ({
      ...(await resolveInterpreter(interpreter, languages, revision.dir)),
      revision,
    })),
  );
}

function languageOf(language: string | Language): Language {
  const found = typeof language === "string" ? BUILT_IN_LANGUAGES.find(({ name }) => name === language) : language;
  if (found) return found;
  const names = BUILT_IN_LANGUAGES.map(({ name }) => name).join(", ");
  throw new DiagError("invalid_option", `unknown language ${language}: choose from ${names}`);
}
