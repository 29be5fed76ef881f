import { parentPort, workerData } from "node:worker_threads";
import { compareBundle } from "./analyse/compare-bundle.ts";
import { openMatchedRuns } from "./analyse/matched-runs.ts";
import type { WorkerJob } from "./compare-in-workers.ts";
import { runNow } from "./model/work.ts";

const { inputs, config, positions, next }: WorkerJob = workerData;
const matched = await openMatchedRuns(inputs, config);
// Bundles are claimed one at a time, so that a large one holds up no others.
for (let slot = Atomics.add(next, 0, 1); slot < positions.length; slot = Atomics.add(next, 0, 1)) {
  const bundle = matched.bundles[positions[slot] ?? -1];
  if (bundle) parentPort?.postMessage({ slot, result: runNow(compareBundle(matched, bundle)) });
  matched.release();
}
