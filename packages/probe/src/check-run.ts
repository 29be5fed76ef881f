import type { TaskOptions } from "@diag/calls";
import { DiagError, type OptionNames, optionWarnings, TASK_OPTIONS, validate, withWarnings } from "@diag/calls";
import { type Input, withArchives } from "@diag/io";
import * as z from "zod";
import type { Hasher } from "./analyse/pixels/appearance.ts";
import { dryReader } from "./draft-pending.ts";
import { runIn } from "./formats/run/run.ts";
import { type FindingKind, findingKindSchema, type RunCheck } from "./model/results.ts";
import type { ReadableStore } from "./model/store.ts";
import { Survey } from "./survey.ts";
import { surveyWhole } from "./survey-whole.ts";

/** The options of `checkRun`. */
export interface CheckOptions extends TaskOptions {
  /** Keys to leave out, such as a reference picture that is meant to be the same on all ranks. */
  readonly ignoreKeys?: readonly string[] | undefined;
  /** Kinds of finding to leave out. */
  readonly skip?: readonly FindingKind[] | undefined;
}

export const CHECK_OPTIONS: OptionNames<CheckOptions> = { ...TASK_OPTIONS, ignoreKeys: true, skip: true };

const optionsSchema = z.object({
  ignoreKeys: z.array(z.string()).default([]),
  skip: z.array(findingKindSchema).default([]),
});

/**
 * Finds the first bad step: NaN or Inf, a loss that diverges or spikes, values that explode, vanish or freeze, bad
 * pictures, and ranks that repeat, drift or fall silent. It looks into raw tensors too, and changes nothing. With no
 * finding, `status` is "healthy" only if all of the run could be checked.
 *
 * @example
 * const { findings } = await checkRun(memoryFolder("fox", files));
 * console.log(findings[0]?.firstStep);
 */
export async function checkRun(run: Input, options: CheckOptions = {}): Promise<RunCheck> {
  const check = await withArchives([run], options, async ([input]) =>
    checkStore(await runIn(input, options.signal), options),
  );
  return withWarnings(check, optionWarnings("checkRun", options, CHECK_OPTIONS));
}

export async function checkStore(store: ReadableStore, options: CheckOptions, hasher?: Hasher): Promise<RunCheck> {
  const { survey, skip } = startCheck(store, options, hasher);
  return finishCheck(survey, await surveyWhole(survey, { ...options, skip, label: "Reading" }), options);
}

export function startCheck(
  store: ReadableStore,
  options: CheckOptions,
  hasher?: Hasher,
): { survey: Survey; skip: FindingKind[] } {
  const { ignoreKeys, skip } = validate(optionsSchema, options, "checkRun", "invalid_option");
  return { survey: new Survey(dryReader(store, options.signal, hasher), { ...options, ignoreKeys }), skip };
}

export function finishCheck(
  { reader: { store }, book }: Survey,
  result: RunCheck,
  { ignoreKeys = [] }: CheckOptions,
): RunCheck {
  if (result.ranks.length === 0 && !result.abandoned?.length) {
    const unreadable = result.warnings.find(({ code }) => code === "unreadable_record");
    throw new DiagError("empty_run", unreadable?.message ?? `${store.location}: holds no record yet`);
  }
  const unused = [...new Set(ignoreKeys)]
    .filter((key) => !book.keys.has(key))
    .map((key) => ({
      code: "unknown_key",
      message: `The run has no key "${key}" to ignore.`,
    }));
  return { ...result, warnings: [...result.warnings, ...unused] };
}
