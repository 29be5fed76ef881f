import { join } from "node:path";
import { validate, withWarnings } from "@diag/calls";
import { claimFile, type FileKind, fileStart, replaceFile } from "@diag/io/node";
import * as z from "zod";
import { CaptureLog } from "../analyse/capture/capture-log.ts";
import { findRuns, onlyRun } from "../find-runs.ts";
import { RECORD_STREAM_VERSION } from "../formats/records/record-parser.ts";
import { CODE_INDEX_NAME } from "../formats/records/record-stream.ts";
import type { Run } from "../model/run.ts";
import type { Decoding } from "../model/written.ts";
import { type InputOptions, inputShape, pathSchema } from "./input-options.ts";
import { withRequest } from "./open-request.ts";
import { JsonOutput } from "./write/json-output.ts";
import { recordLine } from "./write/record-lines.ts";
import { writeTextFile } from "./write/text-file.ts";

const RECORDS_FILE: FileKind = { name: "a record stream", start: /^\{"t":"version",/ };

/** The options of `decodeTrace`. */
export interface DecodeOptions extends InputOptions {
  /** The folder that gets `records.ndjson.gz` and `code-index.json`. */
  readonly out: string;
}

/**
 * Saves one run as a record stream with its code index. That folder is input for all other functions, on a machine
 * with neither LLVM nor AMD's library, and each line of the stream is a `TraceRecord` for your own scripts.
 *
 * @example
 * await decodeTrace("capture", { out: "decoded", decoder: "amd", dispatch: 5 });
 */
export async function decodeTrace(input: string, options: DecodeOptions): Promise<Decoding> {
  const settings = validate(
    z.strictObject({ ...inputShape, out: pathSchema }),
    options,
    "decodeTrace",
    "invalid_option",
  );
  return withRequest(input, settings, async (request) => {
    const { runs, skipped } = await findRuns(request);
    return withWarnings(await decodeRun(onlyRun(request.input, runs, "decoding"), settings), skipped);
  });
}

async function decodeRun(run: Run, settings: DecodeOptions): Promise<Decoding> {
  const [records, codeIndex] = [join(settings.out, "records.ndjson.gz"), join(settings.out, CODE_INDEX_NAME)];
  await claimFile(records, RECORDS_FILE, [run.path]);
  // A code index bears no mark of its writer, so it is ours only beside our records.
  const indexKind = { name: "a code index", start: (await fileStart(records)) === undefined ? /(?!)/ : /^\{"/ };
  await claimFile(codeIndex, indexKind, [settings.codeIndex ?? ""]);
  const capture = await run.open(settings);
  const log = new CaptureLog(capture.code);
  await writeTextFile(records, RECORDS_FILE, async (append) => {
    append(`${JSON.stringify({ t: "version", value: RECORD_STREAM_VERSION })}\n`);
    await capture.read((batch) => {
      log.add(batch);
      append(recordLine(batch, capture.code));
    }, settings);
    const { fields } = capture.code.document;
    await replaceFile(codeIndex, indexKind, async (draft) =>
      new JsonOutput("compact").writeFile(draft, fields.has("code") ? fields : { code: [] }),
    );
  });
  return {
    schema: { name: "diag.att.decoding", version: 1 },
    records,
    codeIndex,
    totals: log.totals,
    warnings: log.warnings,
  };
}
