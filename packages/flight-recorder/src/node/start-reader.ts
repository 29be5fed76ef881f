import type { Worker } from "node:worker_threads";
import { embedFile, startThread } from "@diag/assets/node";

export function startReader(): Worker {
  // Under a lower ceiling, V8 lets less garbage pile up. Its default code range would count against `ulimit -d`.
  return startThread(embedFile("./flight-read.worker.ts", import.meta.url), {
    resourceLimits: { maxYoungGenerationSizeMb: 8, maxOldGenerationSizeMb: 1024, codeRangeSizeMb: 64 },
  });
}
