import type { TaskOptions } from "@diag/calls";
import { isDiagError, schemaName, validate, type Warning, warningSchema } from "@diag/calls";
import { count } from "@diag/terminal";
import * as z from "zod";
import { noteCaptureFaults } from "./analyse/capture-faults.ts";
import { CaptureLog } from "./analyse/capture-log.ts";
import { gapsOf } from "./analyse/gaps.ts";
import { MAX_MISSING_SHARE } from "./analyse/verdict.ts";
import { type InputOptions, inputShape } from "./input-options.ts";
import type { Run } from "./model/run.ts";
import { totalsSchema } from "./model/totals.ts";
import type { Wave } from "./model/wave.ts";
import { asDamage } from "./read/damage.ts";
import { eachRun } from "./read/each-run.ts";
import { findRuns } from "./read/find-runs.ts";
import { checkIndexFiles } from "./read/viewer/viewer-rules.ts";

/** Warnings that mean a file is broken, and those that mean the capture must be made again. */
const INVALID = new Set(["viewer_rule", "damaged_file", "unknown_lines", "directory_unused", "run_unread"]);
const USELESS = new Set(["no_waves", "no_instructions", "no_samples", "truncated", "data_lost", "mostly_zeros"]);
// The viewer keeps a stall in 16 bits.
const MAX_VIEWER_STALL = 0xffff;

const checkedRunSchema = z.object({
  name: z.string(),
  /** `invalid`: a file is damaged or breaks the viewer's rules. `useless`: the capture cannot answer much. */
  status: z.enum(["ok", "invalid", "useless"]),
  totals: totalsSchema,
  /** What was cut, lost, unreadable or unmatched. */
  gaps: z.array(z.string()),
  /** The warnings that make it so. */
  problems: z.array(warningSchema),
  /** All doubts, the problems included. */
  warnings: z.array(warningSchema),
});

/** Describes a {@link Check}, which is what `diag att check --json` prints. */
export const checkSchema = z.object({
  schema: schemaName("diag.att.check", 1),
  ok: z.boolean(),
  runs: z.array(checkedRunSchema),
  /** Runs that could not be read. */
  warnings: z.array(warningSchema),
});

/** What is wrong with each run of a capture, if anything. */
export type Check = z.infer<typeof checkSchema>;

/**
 * Reads every run in `input` whole, validates a viewer directory by the viewer's rules, and explains a capture that
 * is of no use. Input that cannot be read at all is an error, as for the other functions.
 *
 * @example
 * const { ok, runs } = await checkTrace("capture");
 * if (!ok) console.log(runs.flatMap((run) => run.problems));
 */
export async function checkTrace(input: string, options: InputOptions = {}): Promise<Check> {
  const settings = validate(z.strictObject(inputShape), options, "checkTrace", "invalid_option");
  const { runs, warnings } = await eachRun(await findRuns(input, settings), (run) => checkRun(run, settings));
  const ok = warnings.length === 0 && runs.every(({ status }) => status === "ok");
  return { schema: { name: "diag.att.check", version: 1 }, ok, runs, warnings };
}

async function checkRun(run: Run, task: TaskOptions): Promise<Check["runs"][number]> {
  const broken = run.kind === "viewer" ? await checkIndexFiles(run.path) : [];
  const {
    totals,
    warnings: found,
    gaps,
    withoutCode,
  } = await readWhole(run, task).catch((error: unknown) => {
    // What stops our reader is then one of the broken rules, which tell more.
    if (broken.length === 0 || !isDiagError(error)) throw error;
    return { totals: { waves: 0, instructions: 0, unmatched: 0 }, warnings: [], gaps: [], withoutCode: 0 };
  });
  const warnings = [...broken, ...found, ...(run.twin ? await damageIn(run.twin, task) : [])];
  const isMostlyUnmatched = withoutCode > MAX_MISSING_SHARE * totals.instructions;
  const problems = warnings.filter(
    ({ code }) => INVALID.has(code) || USELESS.has(code) || (code === "unmatched" && isMostlyUnmatched),
  );
  const status = problems.some(({ code }) => INVALID.has(code)) ? "invalid" : problems.length > 0 ? "useless" : "ok";
  return { name: run.name, status, totals, gaps, problems, warnings };
}

/** The unused copy of a dispatch need not be of use, but it is part of the input, and must be sound. */
async function damageIn(twin: Run, task: TaskOptions): Promise<Warning[]> {
  try {
    return (await readWhole(twin, task)).warnings.filter(({ code }) => code === "damaged_file");
  } catch (error) {
    if (isDiagError(error) && error.code === "unsupported") return [];
    return [asDamage(error, `The copy ${twin.name} of this dispatch cannot be read`)];
  }
}

async function readWhole(run: Run, task: TaskOptions) {
  const capture = await run.open(task);
  const log = new CaptureLog(capture.code);
  let longStalls = 0;
  await capture.read((batch) => {
    log.add(batch);
    if (batch.kind === "wave") longStalls += countLongStalls(batch.wave);
  }, task);
  noteCaptureFaults(log, capture.viewer?.isSampled === true);
  if (longStalls > 0) {
    const message = `The viewer will show ${count(longStalls, "stall")} too short, since it wraps them at 65,536 cycles.`;
    log.warn({ code: "stall_wraps", message });
  }
  return { totals: log.totals, warnings: log.warnings, gaps: gapsOf(log), withoutCode: log.countWithoutCode() };
}

function countLongStalls({ stall, length }: Wave): number {
  let amount = 0;
  for (let index = 0; index < length; index++) if ((stall[index] ?? 0) > MAX_VIEWER_STALL) amount++;
  return amount;
}
