import type { TaskOptions } from "@diag/calls";
import type { Pc } from "../model/code-index.ts";
import { Launches } from "../model/launches.ts";
import type { Capture } from "../model/run.ts";

/** Where the waves of a capture started, from a quick pass that leaves out their instructions. */
export async function entryPointsOf(capture: Capture, task: TaskOptions): Promise<Pc[]> {
  const launches = new Launches();
  await capture.read(
    (batch) => {
      if (batch.kind === "rows" && batch.of === "occupancy") launches.add(batch.table);
    },
    { ...task, skipWaves: true },
  );
  return launches.entryPoints();
}
