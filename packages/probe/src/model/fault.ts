import { formatRanges } from "@diag/terminal";
import type { FindingKind } from "./results.ts";

/** Something wrong at one step. `some_blank` and `earlier_save` are only worth a warning. */
export interface Fault {
  readonly kind: FindingKind | "some_blank" | "earlier_save";
  readonly key: string | null;
  readonly ranks: readonly number[];
  readonly message: string;
  /** The time of the save that shows it, on the first of its ranks. */
  readonly savedAtMs?: number | undefined;
  /** The pictures are class masks. */
  readonly isOfClasses?: boolean;
  /** It is a fault only if the key has been without it before. */
  readonly needsContrast?: boolean;
}

export function onRanks(ranks: readonly number[]): string {
  return `${ranks.length === 1 ? "rank" : "ranks"} ${formatRanges(ranks)}`;
}
