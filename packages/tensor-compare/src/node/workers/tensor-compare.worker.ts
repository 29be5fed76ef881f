import { parentPort, workerData } from "node:worker_threads";
import { at } from "@diag/stats";
import { compileSettings } from "../../model/options/settings.ts";
import { mapPair } from "../../model/pair.ts";
import { runNow } from "../../model/work.ts";
import { withMatchedRuns } from "../../open-runs.ts";
import { compareBundle } from "../../rules/compare-bundle.ts";
import type { WorkerJob } from "./compare-in-workers.ts";
import { runFromTicket } from "./run-tickets.ts";

const { tickets, config, fileOverrides, positions, next }: WorkerJob = workerData;
const sources = { ...mapPair(tickets, runFromTicket), noise: tickets.noise && runFromTicket(tickets.noise) };
// A failure ends the thread, and reaches the caller as its error.
void withMatchedRuns(sources, compileSettings(config, fileOverrides), undefined, async (matched) => {
  // Bundles are claimed one at a time, so that a large one holds up no others.
  for (let slot = Atomics.add(next, 0, 1); slot < positions.length; slot = Atomics.add(next, 0, 1)) {
    const bundle = matched.bundles[at(positions, slot)];
    if (bundle) parentPort?.postMessage({ slot, result: runNow(compareBundle(matched, bundle)) });
    matched.release();
  }
});
