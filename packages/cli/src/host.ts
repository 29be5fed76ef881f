import type { TaskOptions } from "@diag/calls";
import type { TextOptions } from "@diag/terminal";
import type { ReportFlag } from "./output-flags.ts";
import { createProgressLine } from "./progress-line.ts";

/** All that a command may do to its process. */
export interface Host {
  /** For a library's long calls: aborts on Ctrl-C, and shows progress on a terminal. */
  readonly task: TaskOptions & { readonly signal: AbortSignal };
  /** For a library's text rendering. */
  readonly text: TextOptions;
  /** Writes a result, and a line break if it lacks one, to stdout. */
  print(text: string): void;
  /** Writes one JSON document to stdout. */
  printJson(document: unknown): void;
  /** Writes the report that a flag asked for, whole or not at all. */
  writeReport(flag: ReportFlag, path: string, content: string | Iterable<string>): Promise<void>;
  /** Writes a line to stderr. */
  log(line: string): void;
  /** Makes the exit code 1. */
  markFinding(): void;
}

// As a shell reports them: 128 and the signal's number.
const STOP_EXIT_CODES = { SIGINT: 130, SIGTERM: 143 } as const;

/** The reason of `task.signal` once the user has asked the process to stop. */
export class Interrupted extends Error {
  readonly exitCode: number;

  constructor(signal: "SIGINT" | "SIGTERM") {
    super("interrupted");
    this.exitCode = STOP_EXIT_CODES[signal];
  }
}

export function createHost(): Host {
  const progress = createProgressLine(process.stderr);
  const controller = new AbortController();
  // Once only: the first signal lets the library clean up, and a second ends the process at once.
  for (const signal of ["SIGINT", "SIGTERM"] as const) {
    process.once(signal, () => controller.abort(new Interrupted(signal)));
  }
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    // A reader that has seen enough, such as `head`, is no fault, and the verdict's exit code stands.
    if (error.code === "EPIPE") return;
    process.stderr.write(`diag: cannot write to standard output: ${error.message}\n`);
    process.exit(2);
  });
  process.stderr.on("error", () => undefined);

  const writeLine = (stream: NodeJS.WriteStream, text: string): void => {
    progress.clear();
    stream.write(text.endsWith("\n") ? text : `${text}\n`);
  };
  return {
    task: { signal: controller.signal, onProgress: progress.show },
    text: { color: process.stdout.isTTY === true && !process.env.NO_COLOR && process.env.TERM !== "dumb" },
    print: (text) => writeLine(process.stdout, text),
    printJson: (document) => writeLine(process.stdout, JSON.stringify(document, null, 2)),
    writeReport: async (flag, path, content) => (await import("./output-flags.ts")).writeReport(flag, path, content),
    log: (line) => writeLine(process.stderr, line),
    markFinding: () => {
      process.exitCode = 1;
    },
  };
}
