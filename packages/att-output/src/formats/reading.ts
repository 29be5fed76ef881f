import type { TaskOptions, Warning } from "@diag/calls";
import type { Folder, Format, Glimpse, Runtime, Source } from "@diag/io";
import type { CodeIndex } from "../model/code-index.ts";
import type { Sink } from "../model/records.ts";
import type { ReadOptions, Run } from "../model/run.ts";
import type { Elf } from "./code/elf.ts";

/** A row of the table of formats. */
export interface RunFormat extends Format {
  /** Weaker evidence than `recognise`, which is enough for a file that the user named. */
  mayBe?(glimpse: Glimpse): boolean;
  /** Names that a folder has by the thousand. `runsIn` may see only one of them. */
  readonly bulkNames?: RegExp;
  runsOf(file: Source, reading: Reading): Run[];
  /** The runs directly in a folder. It goes by names, so that a damaged file is reported rather than passed over. */
  runsIn(contents: Contents, reading: Reading): Run[];
  /** For an input with no runs at all: a better error than that, if this folder has one. */
  whyNoRuns?(contents: Contents): Error | undefined;
}

/** What lies directly in a folder, without hidden names. */
export interface Contents {
  readonly folder: Folder;
  readonly files: readonly Source[];
  /** Those of the files, and of links that lead nowhere. A file and its gzipped copy have one name. */
  readonly names: readonly string[];
  readonly hasFolders: boolean;
}

/** How to read an input. */
export interface Reading extends TaskOptions {
  readonly codeIndex?: Source | undefined;
  readonly codeObjects?: readonly Source[] | undefined;
  readonly loadBase?: number | bigint | undefined;
  /** True when an option applies to raw traces only, so they are read rather than their viewer directory. */
  readonly prefersRaw: boolean;
  /** Lets a reader leave out the functions of a large code object that did not run. */
  readonly onlyCodeThatRan?: boolean;
  /** True when totals without waves are of use. */
  readonly takesTotals?: boolean;
  readonly host: Host;
}

/** What only Node can do. The core has none of it. */
export interface Host {
  /** Holds scratch data outside memory. */
  readonly runtime?: Runtime;
  readonly disassemble?: Disassembler;
  /** Gives C++ symbols as in the source, and leaves the others, or all, as they are. */
  readonly demangle?: (symbols: readonly string[], signal: AbortSignal | undefined) => Promise<string[]>;
  /** Gives the decoder that was asked for in place of the built-in one. */
  readonly findDecoder?: (() => RawDecoder) | undefined;
  /** The folder in which a named file lies. */
  readonly folderOf?: (file: Source) => Folder | undefined;
  /** The source file that debug information names, if it may be read. */
  readonly findSource?: (path: string) => Source | undefined;
}

export interface Disassembled {
  readonly address: number;
  readonly isa: string;
  readonly source: string;
}

export interface AddressRange {
  readonly start: number;
  /** Left out for the end of the code. */
  readonly stop: number | undefined;
}

/** What it cannot do goes to `warnings`. */
export type Disassembler = (
  file: Source,
  elf: Elf,
  warnings: Warning[],
  signal: AbortSignal | undefined,
  range?: AddressRange,
) => Promise<Disassembled[]>;

export interface RawDecoder {
  readonly name: string;
  /** Gives the function that decodes one shader engine's trace, and awaits `onShare` with how far it has come. */
  prepare(
    code: CodeIndex,
    options: ReadOptions,
  ): (trace: Source, se: number, sink: Sink, onShare: (share: number) => Promise<void>) => Promise<void>;
}
