import { type ChildProcess, fork } from "node:child_process";
import { extname } from "node:path";
import type { Launcher, Usage } from "./launcher.ts";
import { killDescendants } from "./process-tree.ts";

// The worker lies beside this module, in the sources and in every bundle.
const LAUNCHER_ENTRY = new URL(`./bench-launcher.worker${extname(import.meta.url)}`, import.meta.url);

type Reply = { usage: Usage } | { error: string };

/** The exact launcher (see `gate.ts`), or `undefined` where it cannot run. */
export async function startGatedLauncher(): Promise<Launcher | undefined> {
  if (process.platform !== "linux" || !["x64", "arm64"].includes(process.arch)) return undefined;
  const helper = fork(LAUNCHER_ENTRY, {
    detached: true,
    execArgv: [],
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
