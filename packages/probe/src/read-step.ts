import { DiagError, type OptionNames, optionWarnings, validate, type Warning, withWarnings } from "@diag/calls";
import { type Input, withArchives } from "@diag/io";
import { formatRanges } from "@diag/terminal";
import * as z from "zod";
import { dryReader } from "./draft-pending.ts";
import { pointedSteps } from "./formats/run/pointers.ts";
import { runIn } from "./formats/run/run.ts";
import type { MergedStep } from "./model/merged-step.ts";
import { countSchema, type Phase, phaseSchema } from "./model/record.ts";
import type { StepReader } from "./step-reader.ts";
import { Survey } from "./survey.ts";

/** The options of `readStep`. */
export interface StepOptions {
  readonly signal?: AbortSignal | undefined;
  /** Default: "train". */
  readonly phase?: Phase | undefined;
}

export const STEP_OPTIONS: OptionNames<StepOptions> = { signal: true, phase: true };

const argumentsSchema = z.object({
  step: z.union([countSchema, z.literal("last")]),
  phase: phaseSchema.default("train"),
});

/**
 * One step of a run, merged over its ranks. "last" is the step that the phase's pointer names, or else its newest.
 * Raw tensors are described as they would be encoded.
 *
 * @example
 * const { keys } = await readStep(memoryFolder("fox", files), "last");
 * console.log(Object.fromEntries(keys.map(({ key, logValue }) => [key, logValue])));
 */
export async function readStep(run: Input, step: number | "last", options: StepOptions = {}): Promise<MergedStep> {
  return withArchives([run], options, async ([input]) => {
    const reader = dryReader(await runIn(input, options.signal), options.signal);
    const merged = await readStepWith(reader, step, options);
    const unwritten = reader.hasMetRawTensors ? [notEncodedInPlace(input.path)] : [];
    return withWarnings(merged, [...optionWarnings("readStep", options, STEP_OPTIONS), ...unwritten]);
  });
}

export function notEncodedInPlace(location: string): Warning {
  const message = `${location}: cannot be written to, so the files that its raw tensors would become are named, and are not there.`;
  return { code: "read_only", message };
}

export async function readStepWith(
  reader: StepReader,
  step: number | "last",
  options: StepOptions,
): Promise<MergedStep> {
  const { phase } = validate(argumentsSchema, { step, phase: options.phase }, "readStep", "invalid_option");
  const { store } = reader;
  const survey = new Survey(reader, { signal: options.signal });
  await survey.listFolders();
  await survey.readLogs();
  const steps = survey.stepsOf(phase);
  const wanted = step === "last" ? ((await pointedSteps(store, phase))[0] ?? steps.at(-1)) : step;
  const merged = wanted === undefined ? undefined : await survey.readStep(phase, wanted);
  if (merged) return merged;
  const known = formatRanges(steps) || "none";
  throw new DiagError("not_found", `${store.location}: has no ${phase} step ${step}. Its steps: ${known}`);
}
