import type { Analysis } from "./analysis-schema.ts";

/** A time when a watched job stood still, and the verdict on it. */
export interface Stall {
  /** The evidence bundle, which `analyzeDumps` opens. Null if it could not be written. */
  readonly bundlePath: string | null;
  /** The verdict on the job as it stood still. */
  readonly analysis: Analysis;
}

/** What a watch reports as it goes. A problem is reported once, until it changes or ends. */
export type WatchEvent =
  | {
      /** "connected": the job has been reached. */
      readonly kind: "connected";
      /** The number of ranks. */
      readonly worldSize: number;
      /** For how long the job must stand still to count as stalled, in ms. */
      readonly stallMs: number;
    }
  | {
      /** "dump": a periodic text dump was written. */
      readonly kind: "dump";
      /** The dump's name, as its handler gives it. */
      readonly name: string;
      /** The file that was written. */
      readonly path: string;
    }
  | ({
      /** "stall": progress has stopped. */
      readonly kind: "stall";
    } & Stall)
  | {
      /** "command": the `command` for a stall was run. */
      readonly kind: "command";
      /** Null if a signal ended the command, or it ran past its time limit. */
      readonly exitCode: number | null;
      /** The end of its stdout and stderr together. */
      readonly output: string;
    }
  | {
      /** "resumed": a stalled job moves again. */
      readonly kind: "resumed";
    }
  | {
      /** "problem": something failed, and the watch goes on. */
      readonly kind: "problem";
      /** The kind of problem. It stays the same between releases. */
      readonly code: string;
      /** What failed and why, for a person. */
      readonly message: string;
    };
