import type { Pictures } from "../model/tensor-result.ts";

/** What the page's script knows of one tensor. */
export interface PageRow {
  readonly label: string;
  readonly status: string;
  /** The relative, largest and mean difference, as text. */
  readonly numbers: readonly string[];
  readonly remark: string;
  readonly sides: string;
  readonly maps: Pictures["maps"];
}

export interface PageData {
  readonly rows: readonly PageRow[];
  readonly first: number | undefined;
}
