import type { TaskOptions } from "@diag/calls";
import { isDiagError, validate, type Warning } from "@diag/calls";
import type { Input } from "@diag/io";
import * as z from "zod";
import { CaptureLog } from "./analyse/capture/capture-log.ts";
import { gapsOf } from "./analyse/capture/gaps.ts";
import { eachRun } from "./each-run.ts";
import { findRuns, type Request } from "./find-runs.ts";
import { asDamage } from "./formats/damage.ts";
import { type InputOptions, inputShape } from "./input-options.ts";
import type { Check } from "./model/check.ts";
import { isUnread, type Run } from "./model/run.ts";
import { withRequest } from "./open-request.ts";
import { judgeFitness } from "./rules/check/fitness.ts";
import { countLongStalls, wrappedStalls } from "./rules/check/stall-wraps.ts";
import { judgeCapture } from "./rules/judge-capture.ts";

/**
 * Reads every run in `input` whole, validates a viewer directory by the viewer's rules, and explains a capture that
 * is of no use. Input that cannot be read at all is an error, as for the other functions.
 *
 * @example
 * const { ok, runs } = await checkTrace(memoryFolder("capture", files));
 * if (!ok) console.log(runs.flatMap((run) => run.problems));
 */
export async function checkTrace(input: Input, options: InputOptions = {}): Promise<Check> {
  return withRequest(
    input,
    validate(z.strictObject(inputShape), options, "checkTrace", "invalid_option"),
    checkRequest,
  );
}

export async function checkRequest(request: Request): Promise<Check> {
  const { runs, warnings } = await eachRun(await findRuns(request), (run) => checkRun(run, request));
  const ok = !warnings.some(isUnread) && runs.every(({ status }) => status === "ok");
  return { schema: { name: "diag.att.check", version: 1 }, ok, runs, warnings };
}

async function checkRun(run: Run, task: TaskOptions): Promise<Check["runs"][number]> {
  const broken = run.validate?.() ?? [];
  const {
    totals,
    warnings: found,
    gaps,
    uselessCodes,
  } = await readWhole(run, task).catch((error: unknown) => {
    // What stops our reader is then one of the broken rules, which tell more.
    if (broken.length === 0 || !isDiagError(error)) throw error;
    return { totals: { waves: 0, instructions: 0, unmatched: 0 }, warnings: [], gaps: [], uselessCodes: [] };
  });
  const warnings = [...broken, ...found, ...(run.twin ? await damageIn(run.twin, task) : [])];
  const { status, problems } = judgeFitness(warnings, uselessCodes);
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
  const uselessCodes = judgeCapture(log, capture.isSampled === true);
  for (const warning of wrappedStalls(longStalls)) log.warn(warning);
  return { totals: log.totals, warnings: log.warnings, gaps: gapsOf(log), uselessCodes };
}
