import type { TaskOptions } from "@diag/calls";
import type { StepDigest } from "./analyse/steps/digest.ts";
import { type StepLocation, stepId } from "./model/run-layout.ts";
import { lateRanks } from "./rules/silent-ranks.ts";

const PAUSE_MS = 500;
const MAX_WAIT_MS = 20_000;

/**
 * Digests each step. Where ranks lack at a step that the others have only just saved, it waits a little and reads
 * that step again, since only time tells a late rank from a silent one.
 */
export async function digestRun(
  locations: readonly StepLocation[],
  digest: (location: StepLocation) => Promise<StepDigest>,
  { label, awaitsRanks, signal, onProgress }: TaskOptions & { label: string; awaitsRanks: boolean },
): Promise<StepDigest[]> {
  const digests: StepDigest[] = [];
  for (const location of locations) {
    onProgress?.({ label, done: digests.length, total: locations.length });
    digests.push(await digest(location));
  }
  for (const endMs = performance.now() + MAX_WAIT_MS; awaitsRanks && performance.now() < endMs; ) {
    const late = new Set(lateRanks(digests).map((absence) => stepId(absence.digest)));
    if (late.size === 0) break;
    onProgress?.({ label: "Waiting for late ranks", done: locations.length - late.size, total: locations.length });
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    signal?.throwIfAborted();
    for (const [index, location] of locations.entries())
      if (late.has(stepId(location))) digests[index] = await digest(location);
  }
  return digests;
}
