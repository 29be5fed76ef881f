import { type OptionNames, optionWarnings, TASK_OPTIONS, type TaskOptions, type Warning } from "@diag/calls";
import * as z from "zod";
import { criteriaSchema, VERDICT_OPTIONS, type VerdictOptions } from "../../model/criteria.ts";
import { unitSchema } from "../../model/metric.ts";
import type { Tool } from "../../model/plugins.ts";

/** What `runSuite` and `timeCommands` share. */
export interface MeasureOptions extends VerdictOptions, TaskOptions {
  /** Exactly this many rounds, with no early stop. */
  readonly runs?: number | undefined;
  /** Default: 10 for commands, 5 for suites. */
  readonly minRuns?: number | undefined;
  /** Default: 200. */
  readonly maxRuns?: number | undefined;
  /** For each benchmark and tool, once `minRuns` is reached. Default: 10, or 3 with nothing to compare. */
  readonly maxSeconds?: number | undefined;
  /** For each run. */
  readonly timeoutSeconds?: number | undefined;
  /** The order of the candidates within a round. Default: "random". */
  readonly order?: "random" | "fixed" | undefined;
  /** Pins measured commands to this CPU. Default: the first isolated CPU, if there is one. */
  readonly cpu?: number | undefined;
  /** The events of the `perfstat` tool. Default: task-clock and instructions. */
  readonly events?: readonly string[] | undefined;
  /** Keeps the `callgrind` tool's profiles in this folder. */
  readonly callgrindOutDir?: string | undefined;
  /** Saves the samples to this file as they are taken. */
  readonly save?: string | undefined;
  /** Continues the run in `save`, if there is one. */
  readonly resume?: boolean | undefined;
  /** Measures two revisions of the repository in the working folder against each other. */
  readonly git?: GitOptions | undefined;
  /** Starts commands through Node itself, as on platforms other than Linux: wall time only. */
  readonly portable?: boolean | undefined;
  /** Is told each command as it starts. */
  readonly onCommand?: ((argv: readonly string[]) => void) | undefined;
}

export interface GitOptions {
  /** "BASE...HEAD" to start from where they parted, or "BASE..HEAD". "BASE" alone is compared with the working tree. */
  readonly range: string;
  /** The range's end, which must be HEAD, has the uncommitted edits to tracked files. */
  readonly uncommitted?: boolean | undefined;
  /** A shell command, run once in each revision's worktree. */
  readonly build?: string | undefined;
  /** Where built worktrees are kept. Default: `diag/bench` in the user's cache folder. */
  readonly cacheDir?: string | undefined;
}

export const MEASURE_OPTIONS: OptionNames<MeasureOptions> = {
  ...VERDICT_OPTIONS,
  ...TASK_OPTIONS,
  runs: true,
  minRuns: true,
  maxRuns: true,
  maxSeconds: true,
  timeoutSeconds: true,
  order: true,
  cpu: true,
  events: true,
  callgrindOutDir: true,
  save: true,
  resume: true,
  git: true,
  portable: true,
  onCommand: true,
};

export function gitOptionWarnings(call: string, { git }: MeasureOptions): Warning[] {
  return git
    ? optionWarnings(`${call}'s git`, git, { range: true, uncommitted: true, build: true, cacheDir: true })
    : [];
}

// Every sample is kept in memory and in the saved file.
const MAX_RUNS = 1_000_000;
// Timers hold 2^31 ms.
const MAX_TIMEOUT_SECONDS = 2_000_000;

const runs = z.int().min(1).max(MAX_RUNS).optional();

export const measureOptionsSchema = criteriaSchema.extend({
  runs,
  minRuns: runs,
  maxRuns: runs,
  maxSeconds: z.number().positive().optional(),
  timeoutSeconds: z.number().positive().max(MAX_TIMEOUT_SECONDS).optional(),
  order: z.enum(["random", "fixed"]).optional(),
  cpu: z.int().min(0).optional(),
  events: z.array(z.string().min(1)).optional(),
  callgrindOutDir: z.string().min(1).optional(),
  save: z.string().min(1).optional(),
  resume: z.boolean().optional(),
  git: z
    .object({
      range: z.string(),
      uncommitted: z.boolean().optional(),
      build: z.string().optional(),
      cacheDir: z.string().optional(),
    })
    .optional(),
  portable: z.boolean().optional(),
});

const toolShape = z.object({
  name: z.string(),
  metrics: z.array(z.object({ name: z.string(), unit: unitSchema })),
  measure: z.function(),
});

export const toolsSchema = z.array(
  z.custom<string | Tool>(
    (tool) => typeof tool === "string" || toolShape.safeParse(tool).success,
    "expected a tool's name, or an object with name, metrics and measure",
  ),
);
