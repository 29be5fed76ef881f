import type { ChildProcess } from "node:child_process";
import { embedFile, startProcess } from "@diag/assets/node";
import type { Launcher, Usage } from "./launcher.ts";
import { killDescendants } from "./process-tree.ts";

type Reply = { usage: Usage } | { error: string };

/** The exact launcher (see `gate.ts`), or `undefined` where it cannot run. */
export async function startGatedLauncher(): Promise<Launcher | undefined> {
  if (process.platform !== "linux" || !["x64", "arm64"].includes(process.arch)) return undefined;
  const helper = startProcess(embedFile("./bench-launcher.worker.ts", import.meta.url), {
    detached: true,
    env: { ...process.env, NODE_OPTIONS: "" },
    stdio: ["pipe", "ignore", "ignore", "ipc"],
  });
  const started = await nextMessage(helper).catch(() => undefined);
  if (started === undefined) return undefined;
  return {
    async launch(request) {
      helper.send(request);
      const reply = await nextMessage<Reply>(helper);
      if ("error" in reply) throw new Error(reply.error);
      return reply.usage;
    },
    // The helper adopts orphans, so even a daemon that left its group is still below it.
    killTree: () => killDescendants(Number(helper.pid)),
    close: () => helper.kill("SIGKILL"),
  };
}

function nextMessage<T>(helper: ChildProcess): Promise<T> {
  return new Promise((resolve, reject) => {
    const fail = (): void => reject(new Error("the process that times commands has ended"));
    helper.once("exit", fail).once("error", fail);
    helper.once("message", (message) => {
      helper.off("exit", fail).off("error", fail);
      resolve(message as T);
    });
  });
}
