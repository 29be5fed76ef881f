// What the web page and its worker say to each other. Types only.
import type { Progress } from "@diag/calls";

/** A file that the user gave, under its path from the dropped folder on. */
export interface Dropped {
  readonly path: string;
  readonly file: File;
}

export interface Job {
  readonly files: readonly Dropped[];
  /** The `what` of a content, where the files could be several. */
  readonly what?: string | undefined;
}

export type Reply =
  | { readonly kind: "progress"; readonly progress: Progress }
  /** `text` is what the command prints. */
  | { readonly kind: "report"; readonly command: string; readonly text: string; readonly page?: string | undefined }
  | { readonly kind: "choice"; readonly options: readonly string[] }
  /** The next files are to be taken with these. */
  | { readonly kind: "half"; readonly message: string }
  | { readonly kind: "failure"; readonly message: string };

export interface WebData {
  readonly worker: string;
  /** Each has its files by path, in base64. */
  readonly examples: readonly Readonly<Record<string, string>>[];
}
