import type { Format, Source } from "@diag/io";
import type * as z from "zod";
import type { Experiment } from "../model/experiment.ts";

/** A file of results, read and gunzipped. */
export interface ResultsFile {
  readonly path: string;
  readonly text: string;
  json(): unknown;
  /** The file beside this one whose name goes on with `ending`. */
  beside(ending: string): Source | undefined;
}

export interface ResultsFormat extends Format {
  /** Tells the format from all of its JSON, where the start does not, as after `jq --sort-keys`. */
  readonly outline?: z.ZodType;
  read(file: ResultsFile): Experiment;
}
