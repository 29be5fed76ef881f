import { setTimeout } from "node:timers/promises";
import { listSteps } from "../../formats/run/run.ts";
import { newestSteps, type StepLocation, stepId } from "../../model/run-layout.ts";
import type { Store } from "../../model/store.ts";

const PAUSE_MS = 1000;
const PASSES_PER_FULL_PASS = 60;

/**
 * Gives `pass` all of a run's steps. To follow the run, it goes on until `signal` aborts, which is then no error:
 * mostly with just the new and the newest steps, and now and then with all, for ranks that are very late.
 */
export async function repeatPasses(
  store: Store,
  { follow, signal }: { follow?: boolean | undefined; signal?: AbortSignal | undefined },
  pass: (locations: readonly StepLocation[]) => Promise<void>,
): Promise<void> {
  if (!follow) return pass(await listSteps(store));
  try {
    let seen = new Set<string>();
    for (let passes = 1; ; passes++) {
      const locations = await listSteps(store);
      const newest = new Set(newestSteps(locations));
      await pass(locations.filter((location) => newest.has(location) || !seen.has(stepId(location))));
      seen = new Set(passes % PASSES_PER_FULL_PASS === 0 ? [] : locations.map(stepId));
      await setTimeout(PAUSE_MS, undefined, { signal });
    }
  } catch (error) {
    if (!signal?.aborted) throw error;
  }
}
