import { DiagError, type OptionNames, optionWarnings, validate, withWarnings } from "@diag/calls";
import * as z from "zod";
import type { Tool } from "../model/plugins.ts";
import type { BenchReport } from "../model/report.ts";
import { type CommandOptions, expandCommands } from "./commands/command-lines.ts";
import { CommandWorkload } from "./commands/command-workload.ts";
import { MAX_COMMANDS } from "./commands/parameters.ts";
import { numberReader, printedNumbersSchema } from "./commands/printed-numbers.ts";
import { USUAL_STARTS, workerMetrics } from "./commands/worker-rounds.ts";
import { buildRevisions } from "./git/revisions.ts";
import { CommandFailure } from "./launch/runner.ts";
import { measure } from "./measure/measure.ts";
import {
  gitOptionWarnings,
  MEASURE_OPTIONS,
  type MeasureOptions,
  measureOptionsSchema,
  toolsSchema,
} from "./measure/options.ts";
import { withWorkbench } from "./measure/workbench.ts";
import { chooseTools } from "./tools/choose-tools.ts";
import { processTool } from "./tools/process.ts";

/** The options of `timeCommands`. */
export interface TimeCommandsOptions extends CommandOptions, MeasureOptions {
  /** "time" (the process's times and memory), "perfstat", "size", "callgrind", or your own. Default: "time". */
  readonly tools?: readonly (string | Tool)[] | undefined;
}

const KNOWN: OptionNames<TimeCommandsOptions> = {
  ...MEASURE_OPTIONS,
  commands: true,
  names: true,
  parameters: true,
  shell: true,
  warmup: true,
  setup: true,
  prepare: true,
  conclude: true,
  cleanup: true,
  ignoreFailure: true,
  reference: true,
  referenceName: true,
  input: true,
  output: true,
  onOutput: true,
  numbers: true,
  worker: true,
  calls: true,
  tools: true,
};

const scanSchema = z.object({ min: z.number(), max: z.number(), step: z.number().positive().optional() });
const optionsSchema = measureOptionsSchema.extend({
  commands: z.array(z.string().regex(/\S/, "the command is empty")).min(1).max(MAX_COMMANDS),
  names: z.array(z.string()).optional(),
  parameters: z.record(z.string(), z.union([z.array(z.string()).min(1), scanSchema])).optional(),
  shell: z.string().optional(),
  warmup: z.int().min(0).optional(),
  setup: z.string().optional(),
  prepare: z.array(z.string()).optional(),
  conclude: z.array(z.string()).optional(),
  cleanup: z.string().optional(),
  ignoreFailure: z.boolean().or(z.array(z.int())).optional(),
  reference: z.string().regex(/\S/, "the command is empty").optional(),
  referenceName: z.string().optional(),
  input: z.string().min(1).optional(),
  output: z.array(z.string().min(1)).optional(),
  onOutput: z.function().optional(),
  numbers: printedNumbersSchema.optional(),
  worker: z.boolean().optional(),
  calls: z.int().min(1).max(1_000_000).optional(),
  tools: toolsSchema.min(1).optional(),
});

/**
 * Times commands in interleaved rounds, and compares each with the first. With `git`, each command is compared
 * with itself in the other revision. A command that fails is in the report; bad options reject with a `DiagError`.
 *
 * @example
 * const report = await timeCommands({ commands: ["./old input.txt", "./new input.txt"], warmup: 2 });
 * console.log(report.comparisons[0]?.verdict);
 */
export async function timeCommands(options: TimeCommandsOptions): Promise<BenchReport> {
  validate(optionsSchema, options, "timeCommands", "invalid_option");
  const lines = expandCommands(options);
  const tools = toolsFor(options);
  return withWorkbench(options, async (bench) => {
    const revisions = options.git ? await buildRevisions(options.git, bench.chores, options) : [];
    const workload = new CommandWorkload(lines, revisions, tools, options, bench);
    const report = await measure(workload, options.worker ? withStarts(options) : options, bench);
    // The samples stand, whatever becomes of the clean-up.
    await workload.cleanUp().catch((error: unknown) => {
      if (!(error instanceof CommandFailure)) throw error;
      report.warnings.push({ code: "cleanup_failed", message: `After the last run, ${error.message}.` });
    });
    return withWarnings(report, [
      ...optionWarnings("timeCommands", options, KNOWN),
      ...gitOptionWarnings("timeCommands", options),
    ]);
  });
}

function toolsFor(options: TimeCommandsOptions): Tool[] {
  const { tools = ["time"], worker, calls, input, ignoreFailure } = options;
  const numbers = numberReader(options.numbers);
  const timer = processTool(numbers);
  if (numbers.metrics.length > 0 && !tools.includes("time"))
    throw new DiagError("invalid_option", "printed numbers are read by the time tool, so add -t time");
  if (!worker && calls !== undefined) throw new DiagError("invalid_option", "--calls goes with --worker");
  if (worker && (tools.some((tool) => tool !== "time") || input !== undefined || ignoreFailure))
    throw new DiagError("invalid_option", "--worker goes with none of --tool, --input and --ignore-failure");
  return chooseTools(tools, worker ? { ...timer, name: "worker", metrics: workerMetrics(numbers) } : timer, options);
}

/** A start may take a minute, so workers take a fixed few rounds unless the caller sets a limit. */
function withStarts(options: TimeCommandsOptions): TimeCommandsOptions {
  const { runs, minRuns, maxRuns, maxSeconds } = options;
  if ((runs ?? minRuns ?? maxRuns ?? maxSeconds) === undefined) return { ...options, runs: USUAL_STARTS };
  return {
    ...options,
    minRuns: minRuns ?? Math.min(USUAL_STARTS, maxRuns ?? Infinity),
    maxSeconds: maxSeconds ?? (maxRuns && Infinity),
  };
}
