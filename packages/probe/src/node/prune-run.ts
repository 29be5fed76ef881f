import {
  DiagError,
  mapLimited,
  type OptionNames,
  optionWarnings,
  TASK_OPTIONS,
  type TaskOptions,
  validate,
} from "@diag/calls";
import { groupBy } from "@diag/stats";
import { count } from "@diag/terminal";
import * as z from "zod";
import { NumberLogs } from "../formats/log/number-logs.ts";
import { pointedSteps } from "../formats/run/pointers.ts";
import { listSteps } from "../formats/run/run.ts";
import { linkedFolders, readStepFiles, type StepFiles } from "../formats/run/step-files.ts";
import { PHASES } from "../model/record.ts";
import type { Pruning } from "../model/results.ts";
import { stepId } from "../model/run-layout.ts";
import type { Store } from "../model/store.ts";
import { joinPlans, loggedSteps, pruneLogs } from "./prune-logs.ts";
import { openRun } from "./store/open-run.ts";
import { STORE_OPTIONS, type StoreOptions } from "./store/open-store.ts";

/** The options of `pruneRun`. */
export interface PruneRunOptions extends StoreOptions, TaskOptions {
  /** Keep each phase's newest steps, this many by number and this many by the time of writing. */
  readonly keepLast?: number | undefined;
  /** Keep the steps whose number is a multiple of this. */
  readonly keepEvery?: number | undefined;
  /** Delete the other steps. Default: only say which they are. */
  readonly apply?: boolean | undefined;
  /** Is shown the plan before anything is deleted. */
  readonly onPlan?: ((plan: Pruning) => void) | undefined;
}

const optionsSchema = z.object({
  keepLast: z.int().min(1).optional(),
  keepEvery: z.int().min(1).optional(),
  apply: z.boolean().optional(),
});
const REQUESTS_AT_ONCE = 8;

const OPTIONS: OptionNames<PruneRunOptions> = {
  ...STORE_OPTIONS,
  ...TASK_OPTIONS,
  keepLast: true,
  keepEvery: true,
  apply: true,
  onPlan: true,
};

/**
 * Gives a run's size by step, and thins it. A step stays if either rule keeps it, if it is its phase's newest,
 * or if a "last" pointer names it. Only records, the files that they name, and logs without a step that stays are deleted.
 *
 * @example
 * await pruneRun("runs/fox", { keepLast: 10, keepEvery: 5000, apply: true });
 */
export async function pruneRun(run: string, options: PruneRunOptions = {}): Promise<Pruning> {
  const { keepLast, keepEvery, apply = false } = validate(optionsSchema, options, "pruneRun", "invalid_option");
  const hasRule = keepLast !== undefined || keepEvery !== undefined;
  if (apply && !hasRule) throw new DiagError("invalid_option", "say what to keep, with --keep-last or --keep-every");
  const store = await openRun(run, options);
  const locations = await listSteps(store);
  const links = (await Promise.all(PHASES.map((phase) => linkedFolders(store, phase)))).flat();
  const measured = await mapLimited(locations, REQUESTS_AT_ONCE, (location, done) => {
    options.signal?.throwIfAborted();
    options.onProgress?.({ label: "Measuring", done, total: locations.length });
    return readStepFiles(store, { ...location, folders: location.folders.filter((folder) => !links.includes(folder)) });
  });
  // A folder such as the trainer's "checkpoint-500" is named like a step, and is none.
  const steps = measured.filter(({ records }) => records.length > 0);

  const warnings = optionWarnings("pruneRun", options, OPTIONS);
  const logs = new NumberLogs(store);
  await logs.refresh();
  const keptIds = new Set<string>();
  const keeps = (one: Pick<StepFiles, "phase" | "step">): boolean =>
    !hasRule || (keepEvery !== undefined && one.step % keepEvery === 0) || keptIds.has(stepId(one));
  // Steps with records count by themselves, or the numbers of every step would push out the last pictures.
  for (const [phase, own] of [steps, loggedSteps(logs.rows)].flatMap((some) => [
    ...groupBy(some, (one) => one.phase),
  ])) {
    const pointed = await pointedSteps(store, phase);
    // After a rollback the live attempt has lower numbers than the abandoned one. After a late addition to an old
    // step it is the other way round, and the records cannot tell which happened.
    const byTime = own.toSorted((a, b) => a.writtenAtMs - b.writtenAtMs);
    const newest = [own, byTime].flatMap((order) => order.slice(-(keepLast ?? 1)));
    for (const one of [...newest, ...own.filter(({ step }) => pointed.includes(step))]) keptIds.add(stepId(one));
    if (hasRule && byTime.at(-1) !== own.at(-1) && !warnings.some(({ code }) => code === "rolled_back")) {
      const order = `${phase} step ${byTime.at(-1)?.step} was written after step ${own.at(-1)?.step}`;
      const message = `As after a rollback, ${order}. Both the steps written last and the highest stay.`;
      warnings.push({ code: "rolled_back", message });
    }
  }
  const logged = pruneLogs(logs.files, keeps);
  if (logged.sparedSteps > 0) {
    const message = `The numbers of ${count(logged.sparedSteps, "step")} stay, since a log goes only as a whole, and never a writer's last.`;
    warnings.push({ code: "numbers_stay", message });
  }
  const doomed = steps.filter((one) => !keeps(one));
  const others = doomed.flatMap((one) => one.others);
  if (others.length > 0) {
    const message = `No record names ${count(others.length, "file")} in those steps, such as ${others[0]}. Such files stay.`;
    warnings.push({ code: "foreign_files", message });
  }
  options.signal?.throwIfAborted();
  const plan: Pruning = {
    schema: { name: "diag.probe.pruning", version: 1 },
    steps: joinPlans(
      steps.map((one) => ({ phase: one.phase, step: one.step, bytes: one.bytes, keep: keeps(one) })),
      logged.steps,
    ),
    deleted: false,
    warnings,
  };
  if (!apply) return plan;

  options.onPlan?.(plan);
  for (const [done, step] of doomed.entries()) {
    options.signal?.throwIfAborted();
    options.onProgress?.({ label: "Deleting", done, total: doomed.length });
    await deleteStep(store, step);
  }
  await mapLimited(logged.doomedPaths, REQUESTS_AT_ONCE, (path) => store.remove(path));
  return { ...plan, deleted: true };
}

/** Records go last: a file that none names could never be pruned, while a prune that was cut short is run again. */
async function deleteStep(store: Store, { folders, records, named }: StepFiles): Promise<void> {
  for (const paths of [named, records]) await mapLimited(paths, REQUESTS_AT_ONCE, (path) => store.remove(path));
  for (const folder of folders)
    if (records.some((path) => path.startsWith(`${folder}/`))) await store.removeFolder(folder);
}
