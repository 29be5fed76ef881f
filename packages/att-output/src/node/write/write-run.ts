import { basename, dirname, join, parse, resolve } from "node:path";
import { createPacer, type TaskOptions } from "@diag/calls";
import { claimFile, isReplaceable, NODE_RUNTIME, removeOwnFiles, writeFileOfKind } from "@diag/io/node";
import * as z from "zod";
import type { Capture } from "../../model/run.ts";
import { withSpool } from "../../model/storage/spool.ts";
import type { WrittenRun } from "../../model/written.ts";
import { pathSchema } from "../input-options.ts";
import { sourceFinder } from "../source-roots.ts";
import { STATS_FILE } from "./code-files.ts";
import { isOwnRun, replaceRunFolder } from "./run-folder.ts";
import { ViewerWriter } from "./viewer-writer.ts";

/** How to write a viewer directory. */
export interface OutputOptions {
  /** Write the very bytes of AMD's Python writer, faults included. Default: false. */
  readonly compat?: boolean | undefined;
  /** `json`, `csv` or both, as a list or with commas. `code.json` is always written. Default: both. */
  readonly formats?: string | readonly string[] | undefined;
  /**
   * Folders from which source files may be copied for the viewer. Default: none, except that `compat` copies
   * whatever a code object's debug information names, as AMD's writer does.
   */
  readonly sourceRoots?: readonly string[] | undefined;
  /** The rules behind the waitcnt lists. `"amd"` keeps the gaps that rocprofv3's have. Default: `"fixed"`. */
  readonly waitRules?: "fixed" | "amd" | undefined;
  /** The names of the sampled hardware counters, which a raw trace lacks. Default: a viewer directory's own. */
  readonly counterNames?: readonly string[] | undefined;
}

const formatsSchema = z
  .union([z.string(), z.array(z.string())])
  .transform((formats) => [formats].flat().join().toLowerCase().split(","))
  .transform((names) => names.map((name) => name.trim()).filter(Boolean))
  .refine((names) => names.length > 0 && names.every((name) => name === "json" || name === "csv"), {
    error: ({ input }) => `expected json, csv or both, and got "${input}"`,
  });

export const outputShape = {
  compat: z.boolean().default(false),
  formats: formatsSchema.default(["json", "csv"]),
  sourceRoots: z.array(pathSchema).optional(),
  waitRules: z.enum(["fixed", "amd"]).default("fixed"),
  counterNames: z.array(z.string()).optional(),
};

type Settings = z.infer<z.ZodObject<typeof outputShape>> & TaskOptions;

/** Writes `dir`, and `stats_<its name>.csv` beside it. `isShared` says that the user chose `dir` itself. */
export async function writeRun(
  capture: Capture,
  dir: string,
  isShared: boolean,
  settings: Settings,
): Promise<WrittenRun> {
  const { compat, formats, waitRules, signal, onProgress } = settings;
  const defaultRoots = compat && capture.isDisassembled ? [parse(process.cwd()).root] : [];
  const writerSettings = {
    compat,
    waitRules,
    writesJson: formats.includes("json"),
    findSource: sourceFinder(settings.sourceRoots ?? defaultRoots),
    counterNames: settings.counterNames ?? (compat ? undefined : capture.viewer?.counterNames) ?? [],
  };
  const named = /(^|\/)\.\.?\/*$/.test(dir) ? resolve(dir) : dir;
  const csv = join(dirname(named), `stats_${basename(named)}.csv`);
  const writesCsv = formats.includes("csv");
  if (writesCsv) await claimFile(csv, STATS_FILE);
  // An earlier CSV would describe a run that is no longer there.
  const dropsCsv = !writesCsv && (await isOwnRun(dir, compat)) && (await isReplaceable(csv, STATS_FILE));
  const { log, stats } = await replaceRunFolder(dir, { isShared, compat }, (draft) =>
    withSpool(NODE_RUNTIME, async (spool) => {
      const writer = new ViewerWriter(draft, capture, writerSettings, spool);
      await capture.read((batch) => writer.add(batch), { signal, onProgress });
      const stats = await writer.finish(createPacer(signal));
      signal?.throwIfAborted();
      return { log: writer.log, stats };
    }),
  );
  if (writesCsv) await writeFileOfKind(csv, STATS_FILE, stats);
  if (dropsCsv) removeOwnFiles(dirname(csv), [basename(csv)]);
  return { dir, csv: writesCsv ? csv : null, kernels: log.kernelNames(), totals: log.totals, warnings: log.warnings };
}
