import { spawn } from "node:child_process";
import { once } from "node:events";
import { createWriteStream } from "node:fs";
import { constants, hostname } from "node:os";
import { join } from "node:path";
import type { Readable, Writable } from "node:stream";
import { setTimeout } from "node:timers/promises";
import { DiagError, messageOf, type OptionNames, optionWarnings, validate, type Warning } from "@diag/calls";
import { findProgram, makeFolder } from "@diag/io/node";
import * as z from "zod";
import type { Analysis } from "../model/analysis-schema.ts";
import { analyzeDumps } from "./dump-paths.ts";
import { hookVariables, settingsWithoutHook } from "./job-settings.ts";
import { durationSchema } from "./live/job-connection.ts";
import { EvidenceFolder } from "./run/evidence-folder.ts";
import { DEFAULT_STALL_MS } from "./watch/stall-detector.ts";

/** The options of `runJob`. */
export interface RunOptions {
  /** The folder in which each run gets a new one. On several nodes it must be shared. Default: "diag-flight". */
  readonly outDir?: string | undefined;
  /** How long without progress is a stall. Default: two minutes. */
  readonly stallMs?: number | undefined;
  /** Where the job's output goes, besides the log in the evidence. Default: nowhere. */
  readonly stdout?: Writable | undefined;
  readonly stderr?: Writable | undefined;
  /** Is given a function that sends the launcher a signal. */
  readonly onStart?: ((kill: (signal: NodeJS.Signals) => void) => void) | undefined;
  /** Is called at each stall, while the job goes on. `folder` holds the evidence. */
  readonly onStall?: ((analysis: Analysis, folder: string) => void) | undefined;
  /** Sends the launcher SIGTERM, and rejects once it has ended. */
  readonly signal?: AbortSignal | undefined;
}

/** How a job that `runJob` started has ended. */
export interface RunResult {
  /** The launcher's, or 128 and the number of the signal that ended it. */
  readonly exitCode: number;
  /** Where the job's evidence goes. */
  readonly folder: string;
  /** The verdict on a job that failed, where it left any evidence. */
  readonly analysis: Analysis | undefined;
  /** What went wrong on our side. None of it reaches the job. */
  readonly warnings: Warning[];
}

const OPTIONS: OptionNames<RunOptions> = {
  outDir: true,
  stallMs: true,
  stdout: true,
  stderr: true,
  onStart: true,
  onStall: true,
  signal: true,
};
const optionsSchema = z.object({
  outDir: z.string().min(1).default("diag-flight"),
  stallMs: durationSchema.default(DEFAULT_STALL_MS),
});
// A process that the launcher left behind may hold its output open for ever.
const LAST_OUTPUT_MS = 2000;
const MAX_HELD_BYTES = 2 ** 16;

/**
 * Starts a launcher such as torchrun with `jobSettings`, and judges the job at each stall and if it fails.
 * Rejects with `missing_program` if there is no such launcher.
 *
 * @example
 * const { exitCode, analysis } = await runJob(["torchrun", "--nproc-per-node=8", "train.py"], { stderr: process.stderr });
 */
export async function runJob(command: readonly string[], options: RunOptions = {}): Promise<RunResult> {
  const [name, ...args] = validate(
    z.tuple([z.string().min(1)], z.string()),
    command,
    "runJob: command",
    "invalid_option",
  );
  const { outDir, stallMs } = validate(optionsSchema, options, "runJob", "invalid_option");
  options.signal?.throwIfAborted();
  const program = findProgram(name);
  if (!program) throw new DiagError("missing_program", `${name}: no such program`);
  const warnings = optionWarnings("runJob", options, OPTIONS);
  const warn = (error: unknown): undefined => {
    const message = messageOf(error);
    if (!warnings.some((known) => known.message === message)) warnings.push({ code: "no_evidence", message });
  };

  const { folder, dumpFolder, variables } = settingsWithoutHook(outDir, process.env);
  const hook = await makeFolder(dumpFolder)
    .then(() => hookVariables(outDir, process.env))
    .catch(warn);
  const isReady = hook !== undefined;
  // Python holds back what it prints into a pipe.
  const env = { PYTHONUNBUFFERED: "1", ...process.env, ...(isReady && { ...variables, ...hook }) };
  const child = spawn(program, args, { env, stdio: ["inherit", "pipe", "pipe"] });
  const [exited, closed] = [once(child, "exit"), once(child, "close").catch(() => undefined)];
  const log = createWriteStream(join(folder, `output_${hostname()}_${child.pid}.log`), { flags: "wx" }).on(
    "error",
    (error) => isReady && warn(error),
  );
  copyOutput(child.stdout, options.stdout, log);
  copyOutput(child.stderr, options.stderr, log);
  const stop = (): void => void child.kill();
  options.signal?.addEventListener("abort", stop);
  options.onStart?.((signal) => void child.kill(signal));

  const [evidence, ended] = [new EvidenceFolder(folder), new AbortController()];
  const following = followStalls(evidence, stallMs, options, ended.signal, warn);
  const [code, signal] = (await exited.finally(() => ended.abort())) as [number | null, NodeJS.Signals | null];
  options.signal?.removeEventListener("abort", stop);
  await Promise.all([following, Promise.race([closed, setTimeout(LAST_OUTPUT_MS, undefined, { ref: false })])]);
  for (const stream of [child.stdout, child.stderr]) stream.destroy();
  await new Promise<void>((resolve) => log.end(code === 0 ? "\ndiag: the job has finished\n" : "", resolve));
  options.signal?.throwIfAborted();
  const exitCode = code ?? 128 + constants.signals[signal ?? "SIGKILL"];
  const analysis = exitCode !== 0 && isReady ? await analyzeDumps(await evidence.endPaths()).catch(warn) : undefined;
  return { exitCode, folder, analysis, warnings };
}

/** The log gets whole lines, so that the two streams do not break into each other's. */
function copyOutput(from: Readable, to: Writable | undefined, log: Writable): void {
  let held: Buffer = Buffer.alloc(0);
  const toLog = (bytes: Buffer): void => void (log.writable && log.write(bytes));
  from.on("data", (piece: Buffer) => {
    const all = Buffer.concat([held, piece]);
    const end = all.length > MAX_HELD_BYTES ? all.length : all.lastIndexOf(10) + 1;
    toLog(all.subarray(0, end));
    held = all.subarray(end);
  });
  from.once("end", () => toLog(held));
  // A reader that has gone must not stop the job.
  if (to) from.pipe(to, { end: false }).once("error", () => from.resume());
}

async function followStalls(
  evidence: EvidenceFolder,
  stallMs: number,
  { onStall }: RunOptions,
  signal: AbortSignal,
  warn: (error: unknown) => void,
): Promise<void> {
  for (let [stalls, wasStalled] = [0, false]; !signal.aborted; ) {
    try {
      await setTimeout(Math.max(1000, stallMs / 10), undefined, { signal });
      const stalledMs = await evidence.stalledMs();
      const isNew = stalledMs >= stallMs && !wasStalled;
      wasStalled = stalledMs >= stallMs;
      const folder = isNew ? await evidence.saveStall(++stalls, stalledMs, signal) : undefined;
      const analysis = folder && (await analyzeDumps(folder, { signal }));
      if (analysis && analysis.status !== "healthy") onStall?.(analysis, folder);
    } catch (error) {
      if (!signal.aborted) warn(error);
    }
  }
}
