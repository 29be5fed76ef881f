import type { MetricDefinition } from "./metric.ts";

/** A program with its arguments. No shell reads them. */
export interface Command {
  /** The program, and then its arguments. */
  readonly argv: readonly string[];
  /** Added to the caller's environment. */
  readonly env?: Readonly<Record<string, string>> | undefined;
  /** The folder to run it in. Default: the caller's. */
  readonly cwd?: string | undefined;
  /** From a language: the share of the process that is the benchmark's work, where the rest is start-up. Default: 1. */
  readonly workShare?: number | undefined;
}

export interface RunOptions {
  /** Keep the last megabyte of standard output. Default: discard it. */
  readonly keepStdout?: boolean | undefined;
  /** The same for standard error. Default: keep the last 4 kB. */
  readonly keepStderr?: boolean | undefined;
  /** Accept any exit code. */
  readonly ignoreFailure?: boolean | undefined;
}

/** What a command used. `null` is a figure that this platform cannot give. */
export interface FinishedCommand {
  /** As a shell gives it: 128 and the number of a signal that ended the command. */
  readonly exitCode?: number | undefined;
  /** From its start to its end, in seconds. */
  readonly wallSeconds: number;
  /** CPU time in user mode, in seconds. Null where this platform cannot tell. */
  readonly userSeconds: number | null;
  /** CPU time in the kernel, in seconds. Null where this platform cannot tell. */
  readonly systemSeconds: number | null;
  /** The most resident memory at any time, in bytes. Null where this platform cannot tell. */
  readonly peakRssBytes: number | null;
  /** The last megabyte with `keepStdout`, and else empty. */
  readonly stdout: string;
  /** The last 4 kB, unless more was asked for. */
  readonly stderr: string;
}

/** What a plug-in works with. An error that it throws fails that one benchmark, and the others go on. */
export interface PluginContext {
  /** A folder for a language's caches or a tool's output, removed afterwards. */
  readonly scratchDir: string;
  /** Runs a command under the timeout. Rejects when it fails. */
  run(command: Command, options?: RunOptions): Promise<FinishedCommand>;
}

/** One benchmark under one candidate, as a tool sees it. */
export interface Subject {
  /** The benchmark's name. Empty for commands that are compared with each other. */
  readonly benchmark: string;
  /** The benchmark as a whole process. */
  command(): Promise<Command>;
  /** Suites only: the benchmark's `run()` under its language's timer. */
  timingCommand?(resultPath: string, minSeconds: number): Promise<Command>;
  /** The executable and the libraries that make up the candidate. */
  binaries(): Promise<readonly string[]>;
}

/** One sample. */
export interface Measurement {
  /** By metric name. `null` means that this machine lacks the counter. */
  readonly values: Readonly<Record<string, number | null>>;
  /** The first metric, split by function. A comparison then names the functions that changed. */
  readonly functions?: Readonly<Record<string, number>> | undefined;
}

/**
 * A way to measure.
 *
 * @example
 * const outputSize: Tool = {
 *   name: "output",
 *   metrics: [{ name: "output_bytes", unit: "bytes", repeatable: true }],
 *   async measure(subject, context) {
 *     const { stdout } = await context.run(await subject.command(), { keepStdout: true });
 *     return { values: { output_bytes: Buffer.byteLength(stdout) } };
 *   },
 * };
 */
export interface Tool {
  /** What results call the tool. */
  readonly name: string;
  /** All that it measures. */
  readonly metrics: readonly MetricDefinition[];
  /** Its results do not depend on the machine's load: it runs last, on all CPUs at once, unpinned. */
  readonly parallel?: boolean | undefined;
  /** Take at most this many samples, whatever the caller allows. */
  readonly maxRuns?: number | undefined;
  /** Takes one sample. */
  measure(subject: Subject, context: PluginContext): Promise<Measurement>;
}

/** One benchmark file under one interpreter, as a language sees it. */
export interface Script {
  /** An absolute path. */
  readonly interpreter: string;
  /** The arguments that go before the file. */
  readonly interpreterArgs: readonly string[];
  /** An absolute path. */
  readonly file: string;
  /** The benchmark's own arguments, which go after the file. */
  readonly args: readonly string[];
}

/** How to run the benchmarks of one language. Nothing may be written into the suite's folder. */
export interface Language {
  /** Such as "python". */
  readonly name: string;
  /** `NAME<extension>` and `NAME/__main__<extension>` are the benchmark NAME. */
  readonly extensions: readonly string[];
  /** Matches the file names of this language's interpreters. It decides in a folder of several languages. */
  readonly interpreterPattern: RegExp;
  /** Runs the file as a program, which must do the benchmark's work. */
  command(script: Script, context: PluginContext): Promise<Command>;
  /**
   * Loads the file, calls its `run()` once untimed, then in growing batches until one takes `minSeconds`, and writes that last
   * batch to `resultPath` as `{"seconds": 0.14, "iterations": 27}`.
   */
  timingCommand(script: Script, resultPath: string, minSeconds: number, context: PluginContext): Promise<Command>;
  /** The files that hold the interpreter's machine code. Default: the interpreter itself. */
  binaries?(script: Script, context: PluginContext): Promise<readonly string[]>;
}
