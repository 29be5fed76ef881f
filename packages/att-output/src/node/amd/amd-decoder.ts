import { once } from "node:events";
import { closeSync, createReadStream } from "node:fs";
import { embedFile, startProcess } from "@diag/assets/node";
import { createPacer, DiagError, missingPackage } from "@diag/calls";
import { headOf } from "@diag/io";
import { openNamelessFile, withFileOf } from "@diag/io/node";
import type { RawDecoder } from "../../formats/reading.ts";
import { splitLines } from "../../formats/records/lines.ts";
import { RecordParser } from "../../formats/records/record-parser.ts";
import type { CodeIndex } from "../../model/code-index.ts";
import type { Sink } from "../../model/records.ts";
import type { ReadOptions } from "../../model/run.ts";
import { findAmdLibrary } from "./find-library.ts";
import { type AmdJob, type AmdOutcome, toAmdLines } from "./job.ts";

/** `chosen` is the library or its folder. Without it, the usual places are searched. */
export function amdDecoder(chosen: string | undefined): RawDecoder {
  const library = findAmdLibrary(chosen);
  return {
    name: `AMD's decoder (${library})`,
    prepare(code, options) {
      const lines = toAmdLines(code);
      return async (trace, se, sink) => {
        if (headOf(trace, 1).length === 0) throw new DiagError("empty_file", `${trace.path}: the file is empty`);
        await withFileOf(trace, (file) =>
          decodeWithAmd({ library, file, path: trace.path, lines }, se, code, sink, options),
        );
      };
    },
  };
}

/** Decodes one trace in a child process. If that fails, the sink gets nothing. */
async function decodeWithAmd(
  job: AmdJob,
  se: number,
  code: CodeIndex,
  sink: Sink,
  { signal, skipWaves }: ReadOptions,
): Promise<void> {
  const records = openNamelessFile();
  try {
    await runChild(job, records, signal);
    const parser = new RecordParser(code, sink, skipWaves);
    const pace = createPacer(signal);
    const subject = `${job.path}, as AMD's decoder read it`;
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
  const worker = embedFile("./amd-decoder.worker.ts", import.meta.url);
  const child = startProcess(worker, { stdio, serialization: "advanced", signal, killSignal: "SIGKILL" });
  const outcomes: AmdOutcome[] = [];
  child.on("message", (outcome: AmdOutcome) => outcomes.push(outcome));
  // A child that dies before it reads the job is reported below.
  child.send(job, () => undefined);
  await once(child, "close").finally(() => signal?.throwIfAborted());

  const [outcome] = outcomes;
  if (outcome?.kind === "decoded") return;
  if (outcome?.kind === "no_koffi") throw missingPackage("AMD's decoder needs", "koffi");
  if (outcome?.kind === "unloadable") {
    throw new DiagError("decoder_unloadable", `${job.library}: cannot be loaded as AMD's decoder: ${outcome.reason}`);
  }
  const fate = outcome
    ? `refused it: ${outcome.reason}`
    : `crashed (${child.signalCode ?? `status ${child.exitCode}`})`;
  throw new DiagError("decoder_failed", `${job.path}: AMD's decoder ${job.library} ${fate}`);
}
