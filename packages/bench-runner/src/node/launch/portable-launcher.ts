import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { type Launcher, spawnDetached } from "./launcher.ts";
import { killDescendants, killQuietly } from "./process-tree.ts";

/** Works wherever Node does, but gives only wall time, with the cost of starting a process in it. */
export function createPortableLauncher(): Launcher {
  let child: ChildProcess | undefined;
  return {
    async launch(request) {
      const startMs = performance.now();
      child = spawnDetached(request.argv, request);
      const [exitCode, signal] = await once(child, "exit");
      const wallSeconds = (performance.now() - startMs) / 1000;
      return { exitCode, signal, wallSeconds, userSeconds: null, systemSeconds: null, peakRssBytes: null };
    },
    killTree() {
      if (child?.pid === undefined) return;
      if (child.exitCode === null && child.signalCode === null) killDescendants(child.pid);
      killQuietly(-child.pid);
      child.kill("SIGKILL");
    },
    close: () => undefined,
  };
}
