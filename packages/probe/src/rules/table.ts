import { BLANK } from "./blank.ts";
import { COLLAPSED } from "./collapsed.ts";
import { DIVERGENCE, SPIKE } from "./divergence.ts";
import { EXPLODING } from "./exploding.ts";
import { FROZEN } from "./frozen.ts";
import { IDENTICAL_RANKS } from "./identical-ranks.ts";
import { NON_FINITE } from "./non-finite.ts";
import { OUT_OF_RANGE } from "./out-of-range.ts";
import { RANK_DRIFT } from "./rank-drift.ts";
import type { Rule } from "./rule.ts";
import { SILENT_RANK } from "./silent-ranks.ts";
import { VANISHING } from "./vanishing.ts";

/** Findings of one step are told in this order: an explosion also makes pictures flat or alike, and is the cause of that. */
export const RULES: readonly Rule[] = [
  NON_FINITE,
  DIVERGENCE,
  SPIKE,
  EXPLODING,
  OUT_OF_RANGE,
  VANISHING,
  BLANK,
  COLLAPSED,
  IDENTICAL_RANKS,
  FROZEN,
  RANK_DRIFT,
  SILENT_RANK,
];
