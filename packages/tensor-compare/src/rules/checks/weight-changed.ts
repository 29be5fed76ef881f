import { formatNumber } from "../../model/format-number.ts";
import type { ComparedPair, Failure } from "../rule.ts";

/** Four roundings to bfloat16, through which a float32 weight may have passed. A merged LoRA of 1% gives 5e-5. */
export const MOST_CAST_ERROR = 5.6e-6;

/**
 * `weight_changed`, by default: a checkpoint's weight moved more than a cast or its quantisation explains, which is a
 * `rel_diff` of 5.6e-6, or three times the format's rounding.
 */
export function weightChanged({ measured, castError }: ComparedPair): Failure | undefined {
  if (!measured || castError === undefined || measured.relDiff <= castError) return undefined;
  const percent = formatNumber(100 * Math.sqrt(2 * measured.relDiff));
  return { reason: "weight_changed", message: `it changed by ${percent}%, more than a cast to another dtype would` };
}
