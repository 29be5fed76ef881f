import { fork } from "node:child_process";
import { once } from "node:events";
import { closeSync, createReadStream } from "node:fs";
import { extname } from "node:path";
import { createPacer, DiagError } from "@diag/calls";
import { openNamelessFile } from "@diag/io/node";
import type { CodeIndex } from "./model/code-index.ts";
import type { Sink } from "./model/records.ts";
import type { ReadOptions } from "./model/run.ts";
import type { AmdJob, AmdOutcome } from "./read/amd/job.ts";
import { readHead } from "./read/file-bytes.ts";
import { splitLines } from "./read/lines.ts";
import { RecordParser } from "./read/record-parser.ts";

const WORKER = new URL(`./amd-decoder.worker${extname(import.meta.url)}`, import.meta.url);

/** Decodes one trace with AMD's library, in a child process. If that fails, the sink gets nothing. */
export async function decodeWithAmd(
  job: AmdJob,
  se: number,
  code: CodeIndex,
  sink: Sink,
  { signal, skipWaves }: ReadOptions,
): Promise<void> {
  if (readHead(job.trace, 1).length === 0) throw new DiagError("empty_file", `${job.trace}: the file is empty`);
  const records = openNamelessFile();
  try {
    await runChild(job, records, signal);
    const parser = new RecordParser(code, sink, skipWaves);
    const pace = createPacer(signal);
    const subject = `${job.trace}, as AMD's decoder read it`;
    parser.parse(Buffer.from(JSON.stringify({ t: "se", se })), subject);
    for await (const line of splitLines(createReadStream("", { fd: records, start: 0, autoClose: false }), subject)) {
      parser.parse(line, subject);
      await pace();
    }
  } finally {
    closeSync(records);
  }
}

async function runChild(job: AmdJob, records: number, signal: AbortSignal | undefined): Promise<void> {
  signal?.throwIfAborted();
  const stdio = ["ignore" as const, "ignore" as const, "ignore" as const, "ipc" as const, records];
  const child = fork(WORKER, { stdio, execArgv: [], serialization: "advanced", signal, killSignal: "SIGKILL" });
  const outcomes: AmdOutcome[] = [];
  child.on("message", (outcome: AmdOutcome) => outcomes.push(outcome));
  // A child that dies before it reads the job is reported below.
  child.send(job, () => undefined);
  await once(child, "close").finally(() => signal?.throwIfAborted());

  const [outcome] = outcomes;
  if (outcome?.kind === "decoded") return;
  if (outcome?.kind === "unloadable") {
    throw new DiagError("decoder_unloadable", `${job.library}: cannot be loaded as AMD's decoder: ${outcome.reason}`);
  }
  const fate = outcome
    ? `refused it: ${outcome.reason}`
    : `crashed (${child.signalCode ?? `status ${child.exitCode}`})`;
  throw new DiagError("decoder_failed", `${job.trace}: AMD's decoder ${job.library} ${fate}`);
}
