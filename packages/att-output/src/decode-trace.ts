import { join } from "node:path";
import { schemaName, validate, warningSchema } from "@diag/calls";
import { claimFile, type FileKind, fileStart, replaceFile } from "@diag/io/node";
import * as z from "zod";
import { CaptureLog } from "./analyse/capture-log.ts";
import { type InputOptions, inputShape, pathSchema } from "./input-options.ts";
import { JsonOutput } from "./json/output.ts";
import { totalsSchema } from "./model/totals.ts";
import { findRuns, onlyRun } from "./read/find-runs.ts";
import { RECORD_STREAM_VERSION } from "./read/record-parser.ts";
import { CODE_INDEX_NAME } from "./read/record-stream.ts";
import { recordLine } from "./write/record-lines.ts";
import { writeTextFile } from "./write/text-file.ts";

const RECORDS_FILE: FileKind = { name: "a record stream", start: /^\{"t":"version",/ };

/** The options of `decodeTrace`. */
export interface DecodeOptions extends InputOptions {
  /** The folder that gets `records.ndjson.gz` and `code-index.json`. */
  readonly out: string;
}

/** Describes a {@link Decoding}, which is what `diag att decode --json` prints. */
export const decodingSchema = z.object({
  schema: schemaName("diag.att.decoding", 1),
  records: z.string(),
  codeIndex: z.string(),
  totals: totalsSchema,
  warnings: z.array(warningSchema),
});

/** What `decodeTrace` wrote. */
export type Decoding = z.infer<typeof decodingSchema>;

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
  const run = onlyRun(input, await findRuns(input, settings), "decoding");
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
