import { setTimeout } from "node:timers/promises";
import { isDiagError } from "@diag/calls";
import { type CheckOptions, finishCheck, startCheck } from "../check-run.ts";
import type { RunCheck } from "../model/results.ts";
import { stepId } from "../model/run-layout.ts";
import { type ReadRun, readRun } from "./store/open-run.ts";
import type { StoreOptions } from "./store/open-store.ts";
import { repeatPasses } from "./store/repeat-passes.ts";
import { nodeHasher } from "./write/hasher.ts";

const PAUSE_MS = 1000;
// Judging takes at most about this share of a core.
const TIME_SHARE = 0.2;

/** Checks a run while it grows, up to the first finding. If the signal aborts first, gives the answer so far. */
export async function followRun(run: string, options: CheckOptions & StoreOptions): Promise<RunCheck> {
  const { store, close } = await awaitRun(run, options);
  const found = new AbortController();
  const signal = AbortSignal.any([found.signal, ...(options.signal ? [options.signal] : [])]);
  try {
    const { survey, skip } = startCheck(store, options, nodeHasher);
    let [check, judgedRevision, nextMs] = [undefined as RunCheck | undefined, -1, 0];
    await repeatPasses(store, { follow: true, signal }, async (recent) => {
      await survey.listFolders();
      await survey.readLogs();
      const ids = new Set([...recent.map(stepId), ...survey.waitingSteps]);
      for (const location of survey.locations)
        if (ids.has(stepId(location)) || !survey.digestOf(location)) await survey.readFolder(location);
      const startMs = performance.now();
      if (startMs < nextMs || (survey.revision === judgedRevision && survey.waitingSteps.size === 0)) return;
      const isFirst = check === undefined;
      judgedRevision = survey.revision;
      check = await survey.judge({ skip, isFollowed: true, isPatient: true });
      if (!isFirst) nextMs = startMs + (performance.now() - startMs) / TIME_SHARE;
      if (check.findings.length > 0) found.abort();
    });
    if (!check) throw signal.reason;
    return finishCheck(survey, check, options);
  } finally {
    close();
  }
}

/** A job and its watcher are started together, and the job may take a while to save. */
async function awaitRun(run: string, options: CheckOptions & StoreOptions): Promise<ReadRun> {
  for (;;) {
    try {
      return await readRun(run, options);
    } catch (error) {
      const isAbsent = isDiagError(error) && (error.code === "not_found" || error.message.includes("not a probe run"));
      if (!isAbsent) throw error;
    }
    options.onProgress?.({ label: `Waiting for ${run}`, done: 0, total: 1 });
    await setTimeout(PAUSE_MS);
    options.signal?.throwIfAborted();
  }
}
