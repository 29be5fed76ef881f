import { setTimeout } from "node:timers/promises";
import { isDiagError, type Warning } from "@diag/calls";
import { listSteps } from "../../formats/run/run.ts";
import { newestSteps, type StepLocation, stepId } from "../../model/run-layout.ts";
import type { Store } from "../../model/store.ts";

const PAUSE_MS = 1000;
const OUTAGE_PAUSE_MS = 3000;
const PASSES_PER_FULL_PASS = 60;

// A bucket may come back, and keys may be renewed.
const OUTAGES = new Set(["bucket_unreachable", "bucket_error", "no_credentials"]);

interface PassOptions {
  readonly follow?: boolean | undefined;
  readonly signal?: AbortSignal | undefined;
  readonly onWarning?: ((warning: Warning) => void) | undefined;
}

/**
 * Gives `pass` all of a run's steps. To follow the run, it goes on until `signal` aborts, which is then no error:
 * mostly with just the new and the newest steps, and now and then with all, for ranks that are very late.
 * It then outlasts a bucket's outage, and gives the one that it ended in, if any.
 */
export async function repeatPasses(
  store: Store,
  { follow, signal, onWarning }: PassOptions,
  pass: (locations: readonly StepLocation[]) => Promise<void>,
): Promise<Warning | undefined> {
  if (!follow) return void (await pass(await listSteps(store)));
  let [seen, outage] = [new Set<string>(), undefined as Warning | undefined];
  for (let passes = 1; !signal?.aborted; passes++) {
    try {
      const locations = await listSteps(store);
      const newest = new Set(newestSteps(locations));
      await pass(locations.filter((location) => newest.has(location) || !seen.has(stepId(location))));
      seen = new Set(passes % PASSES_PER_FULL_PASS === 0 ? [] : locations.map(stepId));
      outage = undefined;
    } catch (error) {
      if (signal?.aborted) break;
      if (!isDiagError(error) || !OUTAGES.has(error.code)) throw error;
      const warning = { code: "outage", message: `${error.message}.` };
      if (!outage) onWarning?.(warning);
      outage = warning;
    }
    await setTimeout(outage ? OUTAGE_PAUSE_MS : PAUSE_MS, undefined, { signal }).catch(() => undefined);
  }
  return outage;
}
