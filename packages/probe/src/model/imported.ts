import type { Warning } from "@diag/calls";
import type { Source } from "@diag/io";
import type { EntryFacts, LeafPath, Phase } from "./record.ts";

/** A picture, clip or array that another tool has already encoded. */
export interface ImportedFile {
  readonly path: LeafPath;
  readonly label?: string | undefined;
  /** For messages. */
  readonly name: string;
  /** A file, or the bytes of a picture. */
  readonly content: Source | Uint8Array;
  /** Frames, height and width, where the source says so. */
  readonly clipSize?: readonly number[] | undefined;
}

export interface ImportedEntry {
  readonly facts: EntryFacts;
  readonly files: ImportedFile[];
}

export interface ImportedRecord {
  /** The same whenever this source is read, so that a second import replaces the first. */
  readonly origin: string;
  /** Names the stream of saves that it is part of, if the source keeps their order. Its plain values then go to a log. */
  readonly log?: string;
  /** It is no save, but says that these keys start over at its step. */
  readonly resumes?: string[];
  readonly phase: Phase;
  readonly step: number;
  readonly rank: number;
  readonly writtenAtMs: number;
  readonly entries: readonly ImportedEntry[];
}

export type Warn = (warning: Warning) => void;
