import { createReadStream } from "node:fs";
import { open } from "node:fs/promises";
import type { Socket } from "node:net";
import { constants } from "node:os";
import { join } from "node:path";
import { isError } from "@diag/calls";
import type { Command, FinishedCommand, RunOptions } from "../../model/plugins.ts";
import { drainedPipe } from "./drained-pipe.ts";
import { startGatedLauncher } from "./gated-launcher.ts";
import type { Launcher, LaunchRequest, Usage } from "./launcher.ts";
import { plainShell } from "./plain-shell.ts";
import { createPortableLauncher } from "./portable-launcher.ts";

const STDERR_TAIL_BYTES = 4096;
const STDOUT_TAIL_BYTES = 1 << 20;
const KILL_AGAIN_MS = 50;
const SIGNAL_NUMBERS: Readonly<Record<string, number>> = constants.signals;

/** A command that failed or ran out of time. It fails its own benchmark, and the others go on. */
export class CommandFailure extends Error {
  readonly stderr: string;
  readonly timedOut: boolean;

  constructor(message: string, stderr = "", timedOut = false) {
    super(message);
    this.stderr = stderr;
    this.timedOut = timedOut;
  }
}

export interface RunnerOptions {
  /** An existing folder that is this runner's alone. */
  readonly scratchDir: string;
  readonly portable: boolean;
  readonly env: NodeJS.ProcessEnv;
  readonly timeoutSeconds?: number | undefined;
  readonly signal?: AbortSignal | undefined;
  readonly onCommand?: ((argv: readonly string[]) => void) | undefined;
}

export interface LaunchOptions extends RunOptions {
  readonly cpu?: number | undefined;
  readonly inputPath?: string | undefined;
  /** Where standard output goes unless it is kept: "pipe", or an absolute path. */
  readonly output?: string | undefined;
  /** Is given all that the command printed, once it has ended. */
  readonly onOutput?: ((text: string) => void) | undefined;
}

/** Runs commands, any number at once, and ends their process trees on a timeout or an abort. */
export class Runner {
  /** True once a command has been run by the portable launcher. */
  usedPortableLauncher = false;
  readonly #options: RunnerOptions;
  readonly #launchers: Launcher[] = [];
  readonly #idle: Launcher[] = [];
  #pipe: Socket | undefined;

  constructor(options: RunnerOptions) {
    this.#options = options;
  }

  async run(command: Command, options: LaunchOptions = {}): Promise<FinishedCommand> {
    this.#options.onCommand?.(command.argv);
    const launcher = this.#idle.pop() ?? (await this.#addLauncher());
    const outputs = join(this.#options.scratchDir, String(this.#launchers.indexOf(launcher)));
    const env = { ...this.#options.env, ...command.env };
    const request: LaunchRequest = {
      argv: command.argv,
      cwd: command.cwd ?? process.cwd(),
      env,
      shell: plainShell(env),
      cpu: options.cpu,
      stdinPath: options.inputPath,
      stdoutPath: options.keepStdout || options.onOutput ? `${outputs}.stdout` : this.#pathOf(options.output),
      stderrPath: `${outputs}.stderr`,
    };
    let isSound = true;
    try {
      const usage = await this.#launchWatched(launcher, request);
      isSound = !isError(usage);
      const stderr = await readTail(request.stderrPath, STDERR_TAIL_BYTES);
      for (const path of options.onOutput ? [`${outputs}.stdout`, request.stderrPath] : []) {
        for await (const text of createReadStream(path, { encoding: "utf8", flags: "a+" })) options.onOutput?.(text);
      }
      if (usage === "timed_out") {
        throw new CommandFailure(`timed out after ${this.#options.timeoutSeconds} s`, stderr, true);
      }
      if (isError(usage)) throw new CommandFailure(usage.message, stderr);
      if (usage.exitCode !== 0 && !options.ignoreFailure) {
        throw new CommandFailure(usage.signal ? `killed by ${usage.signal}` : `exited with ${usage.exitCode}`, stderr);
      }
      const stdout = options.keepStdout ? await readTail(`${outputs}.stdout`, STDOUT_TAIL_BYTES) : "";
      const kept = options.keepStderr ? await readTail(request.stderrPath, STDOUT_TAIL_BYTES) : stderr;
      const { wallSeconds, userSeconds, systemSeconds, peakRssBytes } = usage;
      const exitCode = usage.exitCode ?? 128 + (SIGNAL_NUMBERS[String(usage.signal)] ?? 0);
      return { exitCode, wallSeconds, userSeconds, systemSeconds, peakRssBytes, stdout, stderr: kept };
    } finally {
      // A command can end its launcher, and the next must not suffer for that.
      if (isSound) this.#idle.push(launcher);
    }
  }

  close(): void {
    this.#pipe?.destroy();
    for (const launcher of this.#launchers) {
      if (this.#options.signal?.aborted) launcher.killTree();
      launcher.close();
    }
  }

  #pathOf(output: string | undefined): string | undefined {
    if (output !== "pipe") return output;
    const path = join(this.#options.scratchDir, "pipe");
    this.#pipe ??= drainedPipe(path);
    return path;
  }

  async #addLauncher(): Promise<Launcher> {
    const gated = this.#options.portable ? undefined : await startGatedLauncher();
    this.usedPortableLauncher ||= gated === undefined;
    const launcher = gated ?? createPortableLauncher();
    this.#launchers.push(launcher);
    return launcher;
  }

  async #launchWatched(launcher: Launcher, request: LaunchRequest): Promise<Usage | Error | "timed_out"> {
    const { signal, timeoutSeconds } = this.#options;
    signal?.throwIfAborted();
    let killing: NodeJS.Timeout | undefined;
    // Repeated, since the command may not have started yet.
    const kill = (): void => {
      launcher.killTree();
      killing ??= setInterval(() => launcher.killTree(), KILL_AGAIN_MS);
    };
    const timer = timeoutSeconds === undefined ? undefined : setTimeout(kill, timeoutSeconds * 1000);
    signal?.addEventListener("abort", kill);
    const outcome = await launcher.launch(request).catch((error: Error) => error);
    signal?.removeEventListener("abort", kill);
    clearTimeout(timer);
    clearInterval(killing);
    signal?.throwIfAborted();
    return killing ? "timed_out" : outcome;
  }
}

async function readTail(path: string, maxBytes: number): Promise<string> {
  const file = await open(path, "a+");
  try {
    const { size } = await file.stat();
    const length = Math.min(size, maxBytes);
    return (await file.read(Buffer.alloc(length), 0, length, size - length)).buffer.toString();
  } finally {
    await file.close();
  }
}
