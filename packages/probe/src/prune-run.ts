import { DiagError, validate } from "@diag/errors";
import { mapLimited, type TaskOptions } from "@diag/tasks";
import * as z from "zod";
import { PHASES } from "./model/record.ts";
import type { Pruning } from "./model/results.ts";
import { parseRecordName, type StepLocation } from "./model/run-layout.ts";
import { listSteps, openRun, pointedSteps } from "./read/run.ts";
import type { StoreOptions } from "./store/open-store.ts";
import type { Store } from "./store/store.ts";

/** The options of `pruneRun`. */
export interface PruneRunOptions extends StoreOptions, TaskOptions {
  /** Keep each phase's newest steps, this many. */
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

/**
 * Gives a run's size by step, and thins it. A step stays if either rule keeps it, if it is its phase's newest,
 * or if a "last" pointer names it.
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

  const kept = new Set(locations.filter(({ step }) => !hasRule || (keepEvery !== undefined && step % keepEvery === 0)));
  for (const phase of PHASES) {
    const own = locations.filter((location) => location.phase === phase);
    const pointed = await pointedSteps(store, phase);
    // The newest step may still be being written.
    for (const location of [...own.slice(-(keepLast ?? 1)), ...own.filter(({ step }) => pointed.includes(step))])
      kept.add(location);
  }
  const steps = await mapLimited(locations, REQUESTS_AT_ONCE, async (location, done) => {
    options.signal?.throwIfAborted();
    options.onProgress?.({ label: "Measuring", done, total: locations.length });
    const files = (await Promise.all(location.folders.map((folder) => store.sizes(folder)))).flatMap((sizes) => [
      ...sizes.values(),
    ]);
    return {
      phase: location.phase,
      step: location.step,
      bytes: files.reduce((total, { bytes }) => total + bytes, 0),
      keep: kept.has(location),
    };
  });
  const plan: Pruning = { schema: { name: "diag.probe.pruning", version: 1 }, steps, deleted: false, warnings: [] };
  if (!apply) return plan;

  options.onPlan?.(plan);
  const doomed = locations.filter((location) => !kept.has(location));
  for (const [done, location] of doomed.entries()) {
    options.signal?.throwIfAborted();
    options.onProgress?.({ label: "Deleting", done, total: doomed.length });
    await deleteStep(store, location);
  }
  return { ...plan, deleted: true };
}

/** Records go first, so that an interrupted prune leaves none whose media is missing. */
async function deleteStep(store: Store, { folders }: StepLocation): Promise<void> {
  for (const folder of folders) {
    const { files } = await store.list(folder);
    for (const areRecords of [true, false]) {
      const names = files.filter((name) => (parseRecordName(name) !== undefined) === areRecords);
      await mapLimited(names, REQUESTS_AT_ONCE, (name) => store.remove(`${folder}/${name}`));
    }
    await store.removeFolder(folder);
  }
}
