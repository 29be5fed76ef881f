// A process of its own that starts and times commands, one at a time, for `gated-launcher.ts`.
import { once } from "node:events";
import { embedFile, startThread } from "@diag/assets/node";
import { createGate } from "./gate.ts";
import type { LaunchRequest } from "./launcher.ts";

async function serve(): Promise<void> {
  const launch = await createGate();
  await once(startThread(embedFile("./bench-watchdog.worker.ts", import.meta.url)), "message");
  process.on("message", (request: LaunchRequest) => {
    launch(request).then(
      (usage) => process.send?.({ usage }),
      (error: Error) => process.send?.({ error: error.message }),
    );
  });
  process.send?.("ready");
}

// The caller then falls back on the portable launcher, and warns.
serve().catch(() => process.exit(1));
