import { PHASES, type Phase } from "../../model/record.ts";
import type { RunIndex } from "../../model/viewer-data.ts";
import type { StepDigest } from "./digest.ts";

/** Where a viewer should open: the newest step with pictures, in the first phase that has any. */
function startingStep(digests: readonly StepDigest[]): RunIndex["start"] | undefined {
  const choices = digests.filter(({ hasMedia }) => hasMedia);
  const found = choices.findLast(({ phase }) => phase === choices[0]?.phase);
  return found && { phase: found.phase, step: found.step };
}

export function indexOf(
  name: string,
  stepsOf: (phase: Phase) => number[],
  digests: readonly StepDigest[],
  revision: number,
): RunIndex {
  const byPhase = PHASES.map((phase) => [phase, stepsOf(phase)] as const).filter(([, steps]) => steps.length > 0);
  const [newest = null] = byPhase.map(([phase, steps]) => ({ phase, step: Number(steps.at(-1)) }));
  return { name, steps: Object.fromEntries(byPhase), start: startingStep(digests) ?? newest, revision };
}
