import type { TaskOptions } from "@diag/calls";
import { isDiagError, type OptionNames, optionWarnings, TASK_OPTIONS, validate } from "@diag/calls";
import * as z from "zod";
import { listRecords } from "../formats/run/step-records.ts";
import { fewOfEach } from "../model/few-warnings.ts";
import { filesOf, rangeSchema, type ValueRange } from "../model/record.ts";
import { type Transfer, transferOf } from "../model/results.ts";
import { openRun } from "./store/open-run.ts";
import { STORE_OPTIONS, type StoreOptions } from "./store/open-store.ts";
import { repeatPasses } from "./store/repeat-passes.ts";
import { encodingReader } from "./write/encode-pending.ts";

/** The options of `encodeRun`. */
export interface EncodeRunOptions extends StoreOptions, TaskOptions {
  /** Go on until `signal` aborts, and then give what was done. */
  readonly follow?: boolean | undefined;
  /** Keep the raw tensors of pictures and clips, so that the viewer shows the value under the pointer. */
  readonly keepRaw?: boolean | undefined;
  /** For tensors whose layout cannot be inferred. */
  readonly layout?: string | undefined;
  /** For tensors whose range cannot be inferred. One that it would not show stays raw, unless `keys` names it. */
  readonly range?: ValueRange | undefined;
  /** The keys that `layout` and `range` are for. Default: any that they suit. */
  readonly keys?: readonly string[] | undefined;
}

const optionsSchema = z.object({
  follow: z.boolean().optional(),
  keepRaw: z.boolean().optional(),
  layout: z.string().optional(),
  range: rangeSchema.optional(),
  keys: z.array(z.string()).optional(),
});
// One record's own faults. Any other, such as a full disk, would fail the next record too.
const RECORD_FAULTS = new Set([
  "not_found",
  "empty_file",
  "wrong_format",
  "too_large",
  "encode_failed",
  "output_exists",
]);

const OPTIONS: OptionNames<EncodeRunOptions> = {
  ...STORE_OPTIONS,
  ...TASK_OPTIONS,
  follow: true,
  keepRaw: true,
  layout: true,
  range: true,
  keys: true,
};

/**
 * Turns the Python writer's raw tensors into pictures, clips and arrays, and removes them. A tensor that cannot
 * be shown stays, is counted in `failed`, and is tried again by the next call.
 *
 * @example
 * await encodeRun("runs/fox", { range: [0, 255] });
 */
export async function encodeRun(run: string, options: EncodeRunOptions = {}): Promise<Transfer> {
  validate(optionsSchema, options, "encodeRun", "invalid_option");
  const store = await openRun(run, options);
  const reader = encodingReader(store, options);
  const result = transferOf("encode", run);
  const [failed, steps] = [new Set<string>(), new Set<string>()];
  const fail = (id: string, message: string): void => {
    failed.add(id);
    result.failed++;
    result.warnings.push({ code: "not_encoded", message: `${message}.` });
  };

  await repeatPasses(store, options, async (locations) => {
    for (const [done, location] of locations.entries()) {
      options.signal?.throwIfAborted();
      options.onProgress?.({ label: "Encoding", done, total: locations.length });
      for (const files of await listRecords(store, location)) {
        const id = `${files.folder}/${files.stem}`;
        if (!files.pending || failed.has(id)) continue;
        try {
          const { entries } = await reader.encode(files);
          steps.add(files.folder);
          result.files += filesOf(entries.flatMap(({ items }) => items)).length;
          for (const { problem } of entries) if (problem !== undefined) fail(id, problem);
        } catch (error) {
          if (!isDiagError(error) || !RECORD_FAULTS.has(error.code)) throw error;
          // A viewer may have encoded it meanwhile.
          const isStillPending = (await listRecords(store, location)).some(
            ({ stem, pending }) => pending && stem === files.stem,
          );
          if (isStillPending) fail(id, error.message);
        }
      }
    }
  });
  return {
    ...result,
    steps: steps.size,
    warnings: [...optionWarnings("encodeRun", options, OPTIONS), ...fewOfEach(result.warnings), ...reader.warnings],
  };
}
