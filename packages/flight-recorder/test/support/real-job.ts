import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fixture } from "./dumps.ts";

export interface RealJob {
  store: string;
  workers: string[];
  pids: number[];
  stop(): Promise<void>;
}

/** Starts a case of `fixtures/job.py` on loopback, and waits until it has settled. */
export async function startRealJob(python: string, name: string, legacyStore = false): Promise<RealJob> {
  const child = spawn(python, [fixture("job.py"), name, ...(legacyStore ? ["--legacy-store"] : [])], {
    stdio: ["pipe", "pipe", "ignore"],
  });
  const exited = once(child, "exit");
  for await (const line of createInterface(child.stdout)) {
    const stop = async () => {
      child.stdin.end();
      await exited;
    };
    return { ...JSON.parse(line), stop };
  }
  throw new Error(`job.py ${name} ended before it was ready`);
}
