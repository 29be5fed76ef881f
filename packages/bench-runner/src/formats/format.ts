import type { Format, Source } from "@diag/io";
import * as z from "zod";
import type { Experiment } from "../model/experiment.ts";

/** A file of results, read and gunzipped. */
export interface ResultsFile {
  readonly path: string;
  readonly text: string;
  json(): unknown;
  /** The file beside this one whose name goes on with `ending`. */
  beside(ending: string): Source | undefined;
  /** The file of this name in the same folder. */
  sibling(name: string): Source | undefined;
}

/** For outlines: a list whose first item has these keys. */
export function listWith(...keys: string[]): z.ZodType {
  return z.tuple([z.looseObject({}).refine((item) => keys.every((key) => key in item))], z.unknown());
}

export interface ResultsFormat extends Format {
  /** Tells the format from all of its JSON, where the start does not, as after `jq --sort-keys`. */
  readonly outline?: z.ZodType;
  /** The same for text, where other lines may come first. */
  readonly outlineOfText?: RegExp;
  /** The names of what the runner writes beside its results. */
  readonly companions?: RegExp;
  /** One run is many files, each with benchmarks of its own. */
  readonly splitsRuns?: true;
  /** Where a later run of the file at `path` would lie. If that is found too, only it is read. */
  replacedBy?(path: string): string;
  read(file: ResultsFile): Experiment;
}
