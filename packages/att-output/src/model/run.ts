import type { TaskOptions, Warning } from "@diag/calls";
import type { Folder } from "@diag/io";
import type { CodeIndex, Pc } from "./code-index.ts";
import type { JsonObject } from "./json-value.ts";
import type { Sink } from "./records.ts";
import type { KernelNeeds } from "./resources.ts";

/** One traced dispatch, found but not yet read. */
export interface Run {
  readonly name: string;
  readonly kind: "raw" | "records" | "viewer" | "stats" | "samples";
  /** The file or folder that holds it. */
  readonly path: string;
  /** The folder that holds its files, where that is known. */
  readonly folder: Folder | undefined;
  /** The folder above that, where it was searched. */
  readonly parent?: Folder | undefined;
  /** True when a profiler wrote it, so it was not made from a trace in a folder above. */
  readonly isOriginal?: boolean;
  readonly dispatch: number;
  /** Tells it from other runs with the same dispatch number: the process and GPU. */
  readonly origin: string;
  /** The other copy of this dispatch, where rocprofv3 saved both its raw traces and their decoding. */
  readonly twin?: Run;
  open(task: TaskOptions): Promise<Capture>;
  /** What the code object says of the kernel that starts at `entry`. */
  metadataOf?(entry: Pc, symbol: string): { target: string | undefined; needs: KernelNeeds | undefined } | undefined;
  /** What breaks the rules of its format, although it can be read. */
  validate?(): Warning[];
}

/** The codes of the warnings for what a search could not look into, and for the archives that it left closed. */
export const PATH_SKIPPED = "path_skipped";
export const ARCHIVE_SKIPPED = "archive_skipped";

/** For the warnings beside a list of runs. An archive holds no part of those runs, and is often a copy of them. */
export function isUnread({ code }: Warning): boolean {
  return code !== ARCHIVE_SKIPPED;
}

export interface ReadOptions extends TaskOptions {
  /** Lets the reader leave out the waves, which are most of the work. */
  readonly skipWaves?: boolean;
  /** Awaited by a reader that knows when a SIMD will get no more waves or other-SIMD records, and the code no more rows. */
  readonly onSimdEnd?: () => Promise<void>;
}

/** A run whose code is loaded and whose records can be streamed. */
export interface Capture {
  readonly code: CodeIndex;
  /** What turned the raw trace into records, where that is known. */
  readonly decoder?: string | undefined;
  /** Such as "gfx950", where that is known. */
  readonly target?: string | undefined;
  /** True when the code was disassembled here, so its source paths come from debug information. */
  readonly isDisassembled?: boolean;
  /** True when the code has the totals of its instructions, and there are no waves. */
  readonly hasOnlyTotals?: boolean;
  /** True when its counters are PC samples, with no waves behind them. */
  readonly isSampled?: boolean;
  readonly viewer?: ViewerExtras;
  read(sink: Sink, options: ReadOptions): Promise<void>;
}

/** What a viewer directory holds besides records. */
interface ViewerExtras {
  readonly dir: Folder;
  readonly counterNames: readonly string[];
  /** Its flags about PC sampling, from `filenames.json`. */
  readonly samplingFlags: JsonObject;
}
