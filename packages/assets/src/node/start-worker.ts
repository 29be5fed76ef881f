import type { ChildProcess, ForkOptions } from "node:child_process";
import type { Worker, WorkerOptions } from "node:worker_threads";
import type { EmbeddedFile } from "./embedded-file.ts";

// The script comes as a message, since Linux allows an argument only 128 KiB.
const RECEIVER = 'process.once("message", ({ text, from }) => eval(text)(require("node:module").createRequire(from)))';

// The caller's own flags, such as --input-type, can be invalid for a worker.
const NO_FLAGS = { execArgv: [] };

export function startThread({ path, text }: EmbeddedFile, options: WorkerOptions = {}): Worker {
  const { Worker } = process.getBuiltinModule("node:worker_threads");
  return new Worker(path ?? `${text}(require)`, { ...options, ...NO_FLAGS, eval: path === undefined });
}

/** `stdio` must have an "ipc". The worker finds koffi wherever the code that starts it would. */
export function startProcess({ name, path, text }: EmbeddedFile, options: ForkOptions): ChildProcess {
  const { fork } = process.getBuiltinModule("node:child_process");
  if (path !== undefined) return fork(path, { ...options, ...NO_FLAGS });
  const child = fork(name, { ...options, execArgv: ["--eval", RECEIVER] });
  // A bundler that makes CommonJS leaves `import.meta` empty. A child that dies early is the caller's to report.
  child.send?.({ text, from: import.meta.url ?? __filename }, () => undefined);
  return child;
}
