import type { Tensor } from "@diag/tensor-files";
import type { EntryFacts, Kind, LeafPath, Plain, ValueRange } from "./record.ts";

/** One tensor of a key, and where it stood in its container. */
export interface Leaf {
  readonly path: LeafPath;
  readonly tensor: Tensor;
  /** The sibling file that holds this tensor densely, if that is to be kept. */
  readonly rawFile?: string | undefined;
}

/** One key's value on its way to becoming an entry, whether it came from the API, a file or the Python writer. */
export interface ProbeInput {
  readonly facts: EntryFacts;
  readonly kind: Kind;
  readonly leaves: readonly Leaf[];
  readonly layout?: string | undefined;
  readonly range?: ValueRange | undefined;
  readonly fps?: number | undefined;
  readonly labels?: Plain | undefined;
}
