// rocprofv3 saves a dispatch twice: as raw traces, and as the directory that it decodes from them.
//   by default   DIR/<host>/<pid>_<agent>_shader_engine_<se>_<n>.att   DIR/ui_output_agent_<agent>_dispatch_<n>/
//   with -o X    DIR/X_<agent>_shader_engine_<se>_<n>.att              the same
import type { TaskOptions } from "@diag/calls";
import { isDiagError } from "@diag/calls";
import { groupBy } from "@diag/stats";
import { warnedRun } from "./each-run.ts";
import { entryPointsOf } from "./formats/entry-points.ts";
import type { Reading } from "./formats/reading.ts";
import { findFlaw } from "./formats/viewer/find-flaw.ts";
import { ROCPROF_DIR_NAME } from "./formats/viewer/viewer-directory.ts";
import { COLUMNS } from "./model/records.ts";
import type { Run } from "./model/run.ts";
import type { Search } from "./search-input.ts";

/** Gives one run for each dispatch. It has the other copy of that dispatch as its `twin`. */
export async function oneRunPerDispatch(
  runs: readonly Run[],
  parentOf: Search["parentOf"],
  reading: Reading,
): Promise<Run[]> {
  const keyOf = (agent: string | undefined, { dispatch }: Run): string => `${agent}/${dispatch}`;
  const rawByKey = groupBy(
    runs.filter(({ kind }) => kind === "raw"),
    (raw) => keyOf(/\d*$/.exec(raw.origin)?.[0], raw),
  );
  const chosen = new Map<Run, Run | undefined>();
  // A directory further down lies nearer to its raw traces, so it claims them first.
  for (const viewer of runs.filter(({ kind }) => kind === "viewer").sort((a, b) => b.path.length - a.path.length)) {
    const agent = ROCPROF_DIR_NAME.exec(viewer.folder?.name ?? "")?.[1];
    const candidates = rawByKey.get(keyOf(agent, viewer))?.filter((raw) => !chosen.has(raw)) ?? [];
    const raw = await sourceOf(viewer, candidates, parentOf, reading);
    if (raw) chosen.set(raw, undefined).set(viewer, await betterCopy(viewer, raw, reading));
  }
  return runs.flatMap((run) => (chosen.has(run) ? (chosen.get(run) ?? []) : run));
}

/** A directory's name lacks the process. Where its place does not tell either, the times of the waves do. */
async function sourceOf(
  viewer: Run,
  candidates: readonly Run[],
  parentOf: Search["parentOf"],
  task: TaskOptions,
): Promise<Run | undefined> {
  const home = parentOf.get(viewer.folder);
  const [near, another] = candidates.filter(({ folder }) => folder === home || parentOf.get(folder) === home);
  if (candidates.length === 0 || (near && !another)) return near;
  const wanted = await unlessUnreadable(launchDigest(viewer, task));
  for (const raw of wanted ? candidates : []) {
    if ((await unlessUnreadable(launchDigest(raw, task))) === wanted) return raw;
  }
  return undefined;
}

/** Sums the start times in units of 8 cycles, which is all that older directories keep. */
async function launchDigest(run: Run, task: TaskOptions): Promise<number> {
  const { start, time } = COLUMNS.occupancy;
  let digest = 0;
  await (await run.open(task)).read(
    (batch) => {
      if (batch.kind !== "rows" || batch.of !== "occupancy") return;
      for (let row = 0; row < batch.table.length; row++) {
        if (batch.table.get(row, start)) digest += 1 + Math.floor(batch.table.get(row, time) / 8);
      }
    },
    { ...task, skipWaves: true },
  );
  return digest;
}

/** The directory comes first: it needs no LLVM, has the sources, and follows calls. */
async function betterCopy(viewer: Run, raw: Run, reading: Reading): Promise<Run> {
  if (reading.prefersRaw) return { ...raw, twin: viewer };
  const flaw = viewer.folder && (await findFlaw(viewer.folder, reading.signal));
  const isRawBetter =
    flaw !== undefined &&
    ((await unlessUnreadable(hasItsCode(raw, reading))) || !(await unlessUnreadable(viewer.open(reading))));
  if (!isRawBetter) return { ...viewer, twin: raw };
  const message = `The raw traces were read, since their directory is not whole. ${flaw.replace(/(?<![.?])$/, ".")}`;
  return warnedRun({ ...raw, twin: viewer }, [{ code: "directory_unused", message }]);
}

async function hasItsCode(raw: Run, task: TaskOptions): Promise<boolean> {
  const capture = await raw.open(task);
  const [entry] = await entryPointsOf(capture, task);
  return entry !== undefined && capture.code.find(entry) !== undefined;
}

/** The fault comes up again, and is reported, when the run is read. */
async function unlessUnreadable<T>(work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (isDiagError(error)) return undefined;
    throw error;
  }
}
