// A process of its own that starts and times commands, one at a time, for `gated-launcher.ts`.
import { once } from "node:events";
import { readSync } from "node:fs";
import { isMainThread, parentPort, Worker } from "node:worker_threads";
import { createGate } from "./gate.ts";
import type { LaunchRequest } from "./launcher.ts";
import { killDescendants } from "./process-tree.ts";

if (isMainThread) {
  const launch = await createGate();
  await once(new Worker(new URL(import.meta.url)), "message");
  process.on("message", (request: LaunchRequest) => {
    launch(request).then(
      (usage) => process.send?.({ usage }),
      (error: Error) => process.send?.({ error: error.message }),
    );
  });
  process.send?.("ready");
} else {
  // The main thread blocks while a command runs, so this one notices when the caller dies: its pipe closes.
  parentPort?.postMessage("watching");
  try {
    readSync(0, Buffer.alloc(1));
  } finally {
    killDescendants(process.pid);
    process.kill(process.pid, "SIGKILL");
  }
}
