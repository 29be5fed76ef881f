import { BLANK } from "./blank.ts";
import { COLLAPSED } from "./collapsed.ts";
import { IDENTICAL_RANKS } from "./identical-ranks.ts";
import { NON_FINITE } from "./non-finite.ts";
import { OUT_OF_RANGE } from "./out-of-range.ts";
import { RANK_DRIFT } from "./rank-drift.ts";
import type { Rule } from "./rule.ts";
import { SILENT_RANK } from "./silent-ranks.ts";

/** Findings of one step are told in this order: an explosion also makes pictures flat or alike, and is the cause of that. */
export const RULES: readonly Rule[] = [
  NON_FINITE,
  OUT_OF_RANGE,
  BLANK,
  COLLAPSED,
  IDENTICAL_RANKS,
  RANK_DRIFT,
  SILENT_RANK,
];
