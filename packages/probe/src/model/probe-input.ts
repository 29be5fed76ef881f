import type { Tensor } from "@diag/tensor-files";
import type { EntryFacts, Kind, LeafPath, Look, Plain, ValueRange } from "./record.ts";

/** One tensor of a key, and where it stood in its container. */
export interface Leaf {
  readonly path: LeafPath;
  readonly tensor: Tensor;
  /** Class labels to draw over it. */
  readonly mask?: Tensor | undefined;
  /** The sibling file that holds this tensor densely, if that is to be kept. */
  readonly rawFile?: string | undefined;
}

export interface OfferedRange {
  readonly range: ValueRange;
  /** The user named this key, so the range holds however badly it fits. */
  readonly isNamed: boolean;
}

/** One key's value on its way to becoming an entry, whether it came from the API, a file or the Python writer. */
export interface ProbeInput {
  readonly facts: EntryFacts;
  readonly kind: Kind;
  readonly leaves: readonly Leaf[];
  readonly layout?: string | undefined;
  readonly range?: ValueRange | undefined;
  /** A range for tensors that have none, from a flag that may be meant for another key. */
  readonly offeredRange?: OfferedRange | undefined;
  readonly look?: Look | undefined;
  readonly fps?: number | undefined;
  readonly labels?: Plain | undefined;
}

/** The most that one tensor may hold, so that an index fits 32 bits. */
export const MAX_VALUES = 2 ** 31 - 1;
