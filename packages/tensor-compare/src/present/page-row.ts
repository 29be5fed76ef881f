import type { Pictures } from "../model/tensor-result.ts";

/** What the page's script knows of one tensor. */
export interface PageRow {
  /** Its place in execution order. */
  readonly index: number;
  readonly label: string;
  readonly status: string;
  /** The relative, largest and mean difference, as text. */
  readonly numbers: readonly string[];
  readonly remark: string;
  /** The baseline and the target, in words. */
  readonly sides: readonly string[];
  readonly maps: Pictures["maps"];
}

export interface PageData {
  readonly rows: readonly PageRow[];
  readonly first: number | undefined;
  /** How many tensors, and how many tensors' heatmaps, did not fit. */
  readonly leftOut: { readonly tensors: number; readonly maps: number };
}
