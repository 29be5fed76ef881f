// diag's own format, which docs/att-formats.md specifies: the records of AMD's decoder, one JSON object a line.
// Source of the records: https://github.com/ROCm/rocm-systems/blob/0136a52bcf0c2974d14f116a963332d06dd89421/projects/rocprof-trace-decoder/include/rocprof_trace_decoder/trace_decoder_types.h
import { createPacer, DiagError } from "@diag/calls";
import { type Folder, fileAt, type Source } from "@diag/io";
import { CodeIndex, NO_CODE } from "../../model/code-index.ts";
import { type Sink, warningBatch } from "../../model/records.ts";
import type { ReadOptions, Run } from "../../model/run.ts";
import { readCodeDocument } from "../code/code-document.ts";
import { inNumberOrder } from "../contents.ts";
import type { Reading, RunFormat } from "../reading.ts";
import { linesOf } from "./lines.ts";
import { RecordParser } from "./record-parser.ts";

/** The code index that a record stream uses when it lies beside it and no other is named. */
export const CODE_INDEX_NAME = "code-index.json";

const STREAM_NAME = /\.(ndjson|jsonl)$/i;

export const RECORD_STREAM: RunFormat = {
  name: "a record stream",
  recognise: ({ text }) => /^\s*\{/.test(text) && /"t"\s*:\s*"se"/.test(text),
  mayBe: ({ name, text }) => STREAM_NAME.test(name) || /^\s*\{[^\n]*"t"\s*:/.test(text),
  runsOf: (file, reading) => [streamRun(file, reading.host.folderOf?.(file), reading)],
  runsIn({ folder, files }, reading) {
    const streams = files.filter(({ name }) => STREAM_NAME.test(name));
    return inNumberOrder(streams, ({ path }) => path).map((file) => streamRun(file, folder, reading));
  },
};

function streamRun(file: Source, folder: Folder | undefined, { codeIndex }: Reading): Run {
  const { path } = file;
  return {
    name: path.slice(path.lastIndexOf(file.name)),
    kind: "records",
    path,
    folder,
    dispatch: 1,
    origin: file.name.replace(/\..*/, ""),
    async open() {
      const index = codeIndex ?? (folder?.get(CODE_INDEX_NAME) && fileAt(folder, CODE_INDEX_NAME));
      const code = new CodeIndex(index ? readCodeDocument(index) : NO_CODE);
      return {
        code,
        async read(sink, options) {
          await readRecords(file, code, sink, options);
          if (index) return;
          sink(warningBatch("no_code", `${path} has no ${CODE_INDEX_NAME} beside it. Name one with --code-index.`));
        },
      };
    },
  };
}

async function readRecords(file: Source, code: CodeIndex, sink: Sink, options: ReadOptions): Promise<void> {
  const parser = new RecordParser(code, sink, options.skipWaves);
  const pace = createPacer(options.signal);
  const total = file.stat().size;
  let [lineNumber, done] = [0, 0];
  const onBytes = (bytes: number): void => {
    done = bytes;
  };
  for await (const line of linesOf(file, onBytes)) {
    parser.parse(line, `${file.path}: line ${++lineNumber}`);
    options.onProgress?.({ label: "Reading records", done, total });
    await pace();
  }
  if (!parser.hasEngine) throw new DiagError("empty_file", `${file.path}: the file is empty of records`);
}
