import type { TaskOptions } from "@diag/calls";
import type { MergedStep } from "./model/merged-step.ts";
import { PHASES } from "./model/record.ts";
import type { FindingKind, RunCheck } from "./model/results.ts";
import { stepId } from "./model/run-layout.ts";
import type { Survey } from "./survey.ts";

const PAUSE_MS = 500;
const MAX_WAIT_MS = 20_000;

interface WholeOptions extends TaskOptions {
  readonly label: string;
  readonly skip?: readonly FindingKind[];
  readonly onRead?: (merged: MergedStep) => Promise<void>;
}

/**
 * Reads and judges a run as far as it now goes. Where ranks lack at a step that the others have only just saved, it
 * waits a little and reads again, since only time tells a late rank from a silent one.
 */
export async function surveyWhole(
  survey: Survey,
  { label, skip = [], onRead, signal, onProgress }: WholeOptions,
): Promise<RunCheck> {
  await survey.listFolders();
  await survey.readLogs();
  for (const [done, location] of survey.locations.entries()) {
    onProgress?.({ label, done, total: survey.locations.length });
    await survey.readFolder(location, onRead);
  }
  const horizon = new Map(PHASES.map((phase) => [phase, survey.stepsOf(phase).at(-1) ?? -1]));
  let check = await survey.judge({ skip, horizon });
  const endMs = performance.now() + MAX_WAIT_MS;
  while (check.gaps?.some(({ code }) => code === "late_rank") && performance.now() < endMs) {
    onProgress?.({
      label: "Waiting for late ranks",
      done: Math.max(0, check.steps - survey.waitingSteps.size),
      total: check.steps,
    });
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    signal?.throwIfAborted();
    await survey.listFolders();
    await survey.readLogs();
    for (const location of survey.locations.filter((one) => survey.waitingSteps.has(stepId(one))))
      await survey.readFolder(location, onRead);
    check = await survey.judge({ skip, horizon });
  }
  return check;
}
