// A thread of the launcher. That blocks while a command runs, so this notices when the caller dies: its pipe closes.
import { readSync } from "node:fs";
import { parentPort } from "node:worker_threads";
import { killDescendants } from "./process-tree.ts";

parentPort?.postMessage("watching");
try {
  readSync(0, Buffer.alloc(1));
} finally {
  killDescendants(process.pid);
  process.kill(process.pid, "SIGKILL");
}
