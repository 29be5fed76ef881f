import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { devNull } from "node:os";

export interface LaunchRequest {
  readonly argv: readonly string[];
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  /** One that hands on all of `env`. */
  readonly shell: readonly string[];
  readonly cpu: number | undefined;
  /** Input is empty without one. */
  readonly stdinPath: string | undefined;
  /** Output is discarded without one. */
  readonly stdoutPath: string | undefined;
  readonly stderrPath: string;
}

/** How one process ended and what it used. `null` is a figure that this platform cannot give. */
export interface Usage {
  readonly exitCode: number | null;
  readonly signal: string | null;
  readonly wallSeconds: number;
  readonly userSeconds: number | null;
  readonly systemSeconds: number | null;
  readonly peakRssBytes: number | null;
}

/** Runs one command at a time. */
export interface Launcher {
  launch(request: LaunchRequest): Promise<Usage>;
  /** Ends every process that this launcher has started, and theirs. */
  killTree(): void;
  /** Lets go, and leaves running whatever the commands left running. */
  close(): void;
}

/** Starts `argv` in a process group of its own, with the request's folder, environment, CPU and output files. */
export function spawnDetached(argv: readonly string[], request: LaunchRequest): ChildProcess {
  const [program = "", ...args] =
    request.cpu === undefined ? argv : ["taskset", "--cpu-list", String(request.cpu), ...argv];
  const stdio: number[] = [];
  try {
    stdio.push(openSync(request.stdinPath ?? devNull, "r"));
    for (const path of [request.stdoutPath ?? devNull, request.stderrPath]) stdio.push(openSync(path, "w"));
    return spawn(program, args, { cwd: request.cwd, env: request.env, stdio, detached: true });
  } finally {
    for (const descriptor of stdio) closeSync(descriptor);
  }
}
