// A program that stays alive. For each line on its standard input, it does its work and prints a line that starts
// with "done". It ends when that input does.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "../../model/plugins.ts";
import { killDescendants, killQuietly } from "./process-tree.ts";
import { CommandFailure } from "./runner.ts";

const DONE = /^done\b.*\n/m;
const KEPT_CHARACTERS = 1 << 20;
const STDERR_TAIL = 4096;
// Time to free a device or a port before the next start.
const GRACE_MS = 5000;

export interface WorkerOptions {
  readonly env: NodeJS.ProcessEnv;
  readonly cpu?: number | undefined;
  readonly timeoutSeconds?: number | undefined;
  readonly signal?: AbortSignal | undefined;
  readonly onOutput?: ((text: string) => void) | undefined;
}

export interface Call {
  readonly wallSeconds: number;
  readonly stdout: string;
  readonly stderr: string;
}

export class LiveWorker {
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #options: WorkerOptions;
  /** Says how it ended. */
  readonly #ended: Promise<string>;
  readonly #output = { stdout: "", stderr: "" };
  #onDone: (() => void) | undefined;

  constructor({ argv, cwd }: Command, options: WorkerOptions) {
    const [program = "", ...args] =
      options.cpu === undefined ? argv : ["taskset", "--cpu-list", String(options.cpu), ...argv];
    this.#options = options;
    // Python holds back what it prints to a pipe, and the answer would never come.
    this.#child = spawn(program, args, { cwd, env: { PYTHONUNBUFFERED: "1", ...options.env }, detached: true });
    this.#child.stdin.on("error", () => undefined);
    this.#ended = new Promise((resolve) => {
      this.#child.once("error", (error) => resolve(`could not be started (${error.message})`));
      this.#child.once("exit", (code, signal) => resolve(signal ? `was killed by ${signal}` : `exited with ${code}`));
    });
    for (const stream of ["stdout", "stderr"] as const) {
      this.#child[stream].setEncoding("utf8").on("data", (text: string) => {
        this.#output[stream] = (this.#output[stream] + text).slice(-KEPT_CHARACTERS);
        if (stream === "stdout" && DONE.test(this.#output.stdout)) this.#onDone?.();
        options.onOutput?.(text);
      });
    }
  }

  async call(): Promise<Call> {
    const { signal, timeoutSeconds } = this.#options;
    signal?.throwIfAborted();
    // Each later call would be timed by the answer to the one before it.
    if (DONE.test(this.#output.stdout)) throw this.#failure('printed "done" without being asked');
    this.#output.stderr = "";
    let [timer, abort]: [NodeJS.Timeout?, (() => void)?] = [];
    const startMs = performance.now();
    const endMs = await new Promise<number>((resolve, reject) => {
      this.#onDone = () => resolve(performance.now());
      // Its last words may still be in the pipe.
      void this.#ended.then((how) => setTimeout(() => reject(this.#failure(`${how} before it printed "done"`)), 50));
      if (timeoutSeconds !== undefined)
        timer = setTimeout(
          () => reject(this.#failure(`timed out after ${timeoutSeconds} s`, true)),
          1000 * timeoutSeconds,
        );
      abort = () => reject(signal?.reason);
      signal?.addEventListener("abort", abort);
      this.#child.stdin.write("run\n");
    }).finally(() => {
      clearTimeout(timer);
      if (abort) signal?.removeEventListener("abort", abort);
    });
    // What it wrote to stderr just before may be delivered just after.
    await sleep(0);
    const { stdout, stderr } = this.#output;
    const end = stdout.indexOf("\n", stdout.search(DONE)) + 1;
    this.#output.stdout = stdout.slice(end);
    return { wallSeconds: (endMs - startMs) / 1000, stdout: stdout.slice(0, end), stderr };
  }

  /** Ends its input, and then, at once or after a while, it and all that it started. */
  async stop(atOnce: boolean): Promise<void> {
    const { pid, stdin, stdout, stderr } = this.#child;
    stdin.end();
    if (!atOnce) await Promise.race([this.#ended, sleep(GRACE_MS, undefined, { ref: false })]);
    if (pid !== undefined) {
      if (this.#child.exitCode === null && this.#child.signalCode === null) killDescendants(pid);
      killQuietly(-pid);
    }
    await this.#ended;
    stdout.destroy();
    stderr.destroy();
  }

  #failure(message: string, timedOut = false): CommandFailure {
    return new CommandFailure(message, this.#output.stderr.slice(-STDERR_TAIL), timedOut);
  }
}
