import { DiagError, validate } from "@diag/calls";
import { formatRanges } from "@diag/terminal";
import * as z from "zod";
import type { MergedStep } from "./model/merged-step.ts";
import { countSchema, type Phase, phaseSchema } from "./model/record.ts";
import { pointedSteps } from "./read/pointers.ts";
import { listSteps, openRun } from "./read/run.ts";
import { StepReader } from "./step-reader.ts";
import type { StoreOptions } from "./store/open-store.ts";

/** The options of `readStep`. */
export interface ReadStepOptions extends StoreOptions {
  /** Default: "train". */
  readonly phase?: Phase | undefined;
}

const argumentsSchema = z.object({
  step: z.union([countSchema, z.literal("last")]),
  phase: phaseSchema.default("train"),
});

/**
 * One step of a run, merged over its ranks. "last" is the step that the phase's pointer names, or else its newest.
 * Raw tensors of that step are encoded first.
 *
 * @example
 * const { keys } = await readStep("runs/fox", "last");
 * console.log(Object.fromEntries(keys.map(({ key, logValue }) => [key, logValue])));
 */
export async function readStep(run: string, step: number | "last", options: ReadStepOptions = {}): Promise<MergedStep> {
  const { phase } = validate(argumentsSchema, { step, phase: options.phase }, "readStep", "invalid_option");
  const store = await openRun(run, options);
  const steps = (await listSteps(store)).filter((location) => location.phase === phase);
  const wanted = step === "last" ? ((await pointedSteps(store, phase))[0] ?? steps.at(-1)?.step) : step;
  const location = steps.find((one) => one.step === wanted);
  if (location) return new StepReader(store, options).read(location);
  const known = formatRanges(steps.map((one) => one.step)) || "none";
  throw new DiagError("not_found", `${run}: has no ${phase} step ${step}. Its steps: ${known}`);
}
