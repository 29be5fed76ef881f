import { existsSync } from "node:fs";
import { join } from "node:path";
import { jsonOf } from "@diag/io";
import { diskSource } from "@diag/io/node";
import * as z from "zod";
import type { Sample } from "../../model/experiment.ts";
import { METRIC } from "../../model/metric.ts";
import type { Tool } from "../../model/plugins.ts";

const batchSchema = z.object({
  seconds: z.number().min(0),
  iterations: z.number().positive(),
  firstSeconds: z.number().default(0),
});
// A first call is cold when it takes this many times as long as the others, and longer than a whole batch.
const COLD_RATIO = 3;

/** The seconds that one call of a benchmark's `run()` takes, from a batch of at least `minSeconds`. */
export function timeTool(minSeconds: number): Tool {
  return {
    name: "time",
    metrics: [
      { name: METRIC.secondsPerCall, unit: "seconds" },
      { name: METRIC.iterations, unit: "count", compared: false },
    ],
    async measure(subject, context): Promise<Sample> {
      if (!subject.timingCommand) throw new Error("the time tool needs a benchmark with a run() function");
      const resultPath = join(context.scratchDir, "batch.json");
      await context.run(await subject.timingCommand(resultPath, minSeconds));
      if (!existsSync(resultPath)) throw new Error("exited before its run() was timed");
      const { seconds, iterations, firstSeconds } = jsonOf(diskSource(resultPath), batchSchema);
      const startedCold = firstSeconds > Math.max(minSeconds, (COLD_RATIO * seconds) / iterations);
      return {
        values: { [METRIC.secondsPerCall]: seconds / iterations, [METRIC.iterations]: iterations },
        circumstances: startedCold ? { startedCold } : undefined,
      };
    },
  };
}
