import type { Phase } from "./record.ts";

/** One figure that is followed from step to step. */
export interface Column {
  readonly key: string;
  /** Unique among a run's columns: "loss", "grad_norm/blocks.0" or "samples (brightness)". */
  readonly name: string;
  /** The path to it inside the key's dict. */
  readonly layer?: string | undefined;
  /**
   * A "peak" is the largest size among an array's values. A "fingerprint" says only whether the content has changed.
   * "variety" is how much a batch's pictures differ, as a share of their "contrast".
   */
  readonly source: "number" | "array_mean" | "peak" | "brightness" | "contrast" | "variety" | "fingerprint";
}

/** What a save holds. Saves that hold the same share one layout, so each costs only its values. */
export interface Layout {
  readonly id: number;
  readonly keys: ReadonlySet<string>;
  /** In the order of the values. One that is ignored leaves a hole. */
  readonly columns: readonly (Column | undefined)[];
  /** How many of them are plain numbers. */
  readonly numbers: number;
}

/** What one rank saved at one time, in a record or in a log. */
export interface Save {
  readonly phase: Phase;
  readonly step: number;
  readonly rank: number;
  readonly writtenAtMs: number;
  readonly layout: Layout;
  readonly writer?: string | undefined;
  readonly unscheduled?: boolean | undefined;
  readonly outOfOrder?: boolean | undefined;
}

/** A save's figures, in the order of its layout. */
export interface Reading extends Save {
  readonly values: ArrayLike<number>;
}

/** A writer's word that training goes on from `step`, for these keys or for all. */
export interface Resume {
  readonly step: number;
  readonly rank: number;
  readonly writtenAtMs: number;
  readonly writer: string;
  readonly keys: ReadonlySet<string> | "all";
}

export function numberColumn(key: string, path: readonly string[]): Column {
  const layer = path.length > 0 ? path.join("/") : undefined;
  return { key, name: layer === undefined ? key : `${key}/${layer}`, layer, source: "number" };
}
