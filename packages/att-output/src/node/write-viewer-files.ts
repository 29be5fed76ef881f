import { createPacer, type TaskOptions, validate } from "@diag/calls";
import { onlyFile } from "@diag/io";
import { withPaths } from "@diag/io/node";
import * as z from "zod";
import { readCodeDocument, toCodeDocument } from "../formats/code/code-document.ts";
import { parseLossless } from "../formats/json/scanner.ts";
import { RecordParser } from "../formats/records/record-parser.ts";
import { taskShape } from "../input-options.ts";
import { type CodeDocument, CodeIndex, NO_CODE } from "../model/code-index.ts";
import type { Capture } from "../model/run.ts";
import type { TraceRecord } from "../model/trace-record.ts";
import type { WrittenRun } from "../model/written.ts";
import { pathSchema } from "./input-options.ts";
import { type OutputOptions, outputShape, writeRun } from "./write/write-run.ts";

/** The options of `writeViewerFiles`. */
export interface WriteOptions extends OutputOptions, TaskOptions {
  /** The viewer directory to write. Its CSV goes beside it. */
  readonly dir: string;
  /** The path of a `code.json`, or its content. Default: none, so every pc gets a blank row. */
  readonly codeIndex?: string | { readonly code: readonly (readonly unknown[])[] } | undefined;
}

const optionsSchema = z.strictObject({
  ...taskShape,
  ...outputShape,
  dir: pathSchema,
  codeIndex: z.union([pathSchema, z.custom<object>((value) => typeof value === "object" && value !== null)]).optional(),
});

/**
 * Writes a viewer directory from records of any source, as they come, with flat memory. The directory appears whole
 * or not at all. A record of the wrong shape is a `wrong_format` error that gives its number.
 *
 * @example
 * await writeViewerFiles(
 *   [{ t: "se", se: 0 }, { t: "realtime", rows: [[0, 1n]] }],
 *   { dir: "ui_output_mine", codeIndex: "code.json" },
 * );
 */
export async function writeViewerFiles(
  records: Iterable<TraceRecord> | AsyncIterable<TraceRecord>,
  options: WriteOptions,
): Promise<WrittenRun> {
  const settings = validate(optionsSchema, options, "writeViewerFiles", "invalid_option");
  const code = new CodeIndex(await documentOf(settings.codeIndex, settings));
  const capture: Capture = {
    code,
    async read(sink, { signal, onProgress }) {
      const parser = new RecordParser(code, sink);
      const pace = createPacer(signal);
      let done = 0;
      // As JSON, the records get the very checks that those of a file get.
      for await (const record of records) {
        parser.parse(toJsonBytes(record), `writeViewerFiles: record ${++done}`);
        onProgress?.({ label: "Writing records", done });
        await pace();
      }
    },
  };
  return writeRun(capture, settings.dir, false, settings);
}

async function documentOf(codeIndex: string | object | undefined, task: TaskOptions): Promise<CodeDocument> {
  if (codeIndex === undefined) return NO_CODE;
  if (typeof codeIndex === "string")
    return withPaths([codeIndex], task, async ([input]) => readCodeDocument(onlyFile(input)));
  const subject = "writeViewerFiles: codeIndex";
  return toCodeDocument(parseLossless(toJsonBytes(codeIndex), subject), subject);
}

function toJsonBytes(value: unknown): Buffer {
  try {
    return Buffer.from(JSON.stringify(value) ?? "null");
  } catch {
    // JSON.stringify refuses bigints, and is several times slower with a replacer.
    const marked = JSON.stringify(value, (_, item) => (typeof item === "bigint" ? { $integer: String(item) } : item));
    return Buffer.from(marked.replace(/\{"\$integer":"(-?\d+)"\}/g, "$1"));
  }
}
