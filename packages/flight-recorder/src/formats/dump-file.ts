import { createPacer, type DiagErrorCode, isDiagError, mapLimited, type TaskOptions } from "@diag/calls";
import { headOf, type Source, WholeReader } from "@diag/io";
import type { Dump } from "../model/dump.ts";
import { DumpBuilder } from "./dump/dump-builder.ts";
import { Interner } from "./dump/interner.ts";
import { dumpFormatOf } from "./parse-dump.ts";

/** A dump of the default 2000 entries has about 1 MB. */
export const MAX_DUMP_BYTES = 500 * 2 ** 20;

/** Plain data, so that it can leave a worker thread. */
export type ReadResult = { readonly dump: Dump } | { readonly code: DiagErrorCode; readonly message: string };

/** Runs `read`, and turns bad input into a result: one bad dump must not end the analysis. */
export function attemptRead(read: () => Dump): ReadResult {
  try {
    return { dump: read() };
  } catch (error) {
    if (!isDiagError(error)) throw error;
    return { code: error.code, message: error.message };
  }
}

export function mapRankLists(result: ReadResult, map: (ranks: string) => string): ReadResult {
  if (!("dump" in result)) return result;
  const configs = result.dump.configs.map((config) => ({ ...config, ranks: map(config.ranks) }));
  return { dump: { ...result.dump, configs } };
}

/** Gives the results in the order of the files. */
export type ReadFiles = (sources: readonly Source[], task: TaskOptions) => Promise<ReadResult[]>;

export const readInTurn: ReadFiles = (sources, { signal, onProgress }) => {
  const [reader, pace] = [new DumpFileReader(), createPacer(signal)];
  return mapLimited(sources, 1, async (source, index) => {
    await pace();
    const result = reader.read(source);
    onProgress?.({ label: "Reading dumps", done: index + 1, total: sources.length });
    return result;
  });
};

/** Reads dump files one after another, through one buffer. */
export class DumpFileReader {
  private readonly files = new WholeReader();
  private readonly interner = new Interner();

  read(source: Source): ReadResult {
    // Logs and checkpoints often lie beside the dumps, and can be huge, so the format is told first.
    return attemptRead(() =>
      dumpFormatOf(source).read(this.bytesOf(source), new DumpBuilder(source.path, this.interner)),
    );
  }

  /** Of a cut gzip file, this gives what is there. */
  private bytesOf(source: Source): Uint8Array {
    try {
      return this.files.read(source, MAX_DUMP_BYTES);
    } catch (error) {
      if (isDiagError(error) && error.code === "truncated") return headOf(source, MAX_DUMP_BYTES);
      throw error;
    }
  }
}
