import type { TaskOptions } from "@diag/calls";
import type { JsonObject } from "../json/value.ts";
import type { CodeIndex } from "./code-index.ts";
import type { Sink } from "./records.ts";

/** One traced dispatch, found but not yet read. */
export interface Run {
  readonly name: string;
  readonly kind: "raw" | "records" | "viewer";
  /** The file or folder that holds it. */
  readonly path: string;
  readonly dispatch: number;
  /** Tells it from other runs with the same dispatch number: the process and GPU. */
  readonly origin: string;
  /** The other copy of this dispatch, where rocprofv3 saved both its raw traces and their decoding. */
  readonly twin?: Run;
  open(task: TaskOptions): Promise<Capture>;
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
  readonly viewer?: ViewerExtras;
  read(sink: Sink, options: ReadOptions): Promise<void>;
}

/** What a viewer directory holds besides records. */
export interface ViewerExtras {
  readonly dir: string;
  readonly counterNames: readonly string[];
  /** Its flags about PC sampling, from `filenames.json`. */
  readonly samplingFlags: JsonObject;
  /** True when its counters are PC samples, with no waves behind them. */
  readonly isSampled: boolean;
}
