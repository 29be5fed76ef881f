import type { Analysis } from "./analysis-schema.ts";

/** A time when a watched job stood still, and the verdict on it. */
export interface Stall {
  /** The evidence bundle, which `analyzeDumps` opens. Null if it could not be written. */
  readonly bundlePath: string | null;
  readonly analysis: Analysis;
}

/** What a watch reports as it goes. A problem is reported once, until it changes or ends. */
export type WatchEvent =
  | { readonly kind: "connected"; readonly worldSize: number; readonly stallMs: number }
  | { readonly kind: "dump"; readonly name: string; readonly path: string }
  | ({ readonly kind: "stall" } & Stall)
  | { readonly kind: "command"; readonly exitCode: number | null; readonly output: string }
  | { readonly kind: "resumed" }
  | { readonly kind: "problem"; readonly code: string; readonly message: string };
