import { formatNumber } from "../../model/format-number.ts";
import type { ComparedPair, Failure } from "../rule.ts";

/** Four roundings to bfloat16, through which a float32 weight may have passed. A merged LoRA of 1% gives 5e-5. */
export const MOST_CAST_ERROR = 5.6e-6;

/** No arithmetic lies between two copies of a weight, so only a cast or a quantisation may move it. */
export function weightChanged({ measured, castError }: ComparedPair): Failure | undefined {
  if (!measured || castError === undefined || measured.relDiff <= castError) return undefined;
  const percent = formatNumber(100 * Math.sqrt(2 * measured.relDiff));
  return { reason: "weight_changed", message: `it changed by ${percent}%, more than a cast to another dtype would` };
}
