import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { createPacer, DiagError, isDiagError } from "@diag/calls";
import { statPath } from "@diag/io/node";
import { CodeIndex, NO_CODE } from "../model/code-index.ts";
import { type Sink, warningBatch } from "../model/records.ts";
import type { ReadOptions, Run } from "../model/run.ts";
import { readCodeDocument } from "./code-document.ts";
import { readFileLines } from "./lines.ts";
import { RecordParser } from "./record-parser.ts";

/** The code index that a record stream uses when it lies beside it and no other is named. */
export const CODE_INDEX_NAME = "code-index.json";

export function recordStreamRun(path: string, codeIndexPath: string | undefined): Run {
  return {
    name: basename(path),
    kind: "records",
    path,
    dispatch: 1,
    origin: basename(path).replace(/\..*/, ""),
    async open() {
      const indexPath = codeIndexPath ?? [join(dirname(path), CODE_INDEX_NAME)].find((beside) => existsSync(beside));
      const code = new CodeIndex(indexPath === undefined ? NO_CODE : readCodeDocument(indexPath));
      return {
        code,
        async read(sink, options) {
          await readRecords(path, code, sink, options);
          if (indexPath !== undefined) return;
          sink(warningBatch("no_code", `${path} has no ${CODE_INDEX_NAME} beside it. Name one with --code-index.`));
        },
      };
    },
  };
}

async function readRecords(path: string, code: CodeIndex, sink: Sink, options: ReadOptions): Promise<void> {
  const { size } = await statPath(path);
  const parser = new RecordParser(code, sink, options.skipWaves);
  const pace = createPacer(options.signal);
  const onBytes = (done: number): void => options.onProgress?.({ label: "Reading records", done, total: size });
  let lineNumber = 0;
  try {
    for await (const line of readFileLines(path, onBytes)) {
      parser.parse(line, `${path}: line ${++lineNumber}`);
      await pace();
    }
  } catch (error) {
    if (isDiagError(error) && error.code === "wrong_format" && lineNumber === 1) {
      const expected = "not a raw trace (.att), a record stream or a viewer directory";
      throw new DiagError("wrong_format", `${path}: ${expected} (${error.message.slice(path.length + 2)})`, {
        cause: error,
      });
    }
    throw error;
  }
  if (!parser.hasEngine) throw new DiagError("empty_file", `${path}: the file is empty of records`);
}
