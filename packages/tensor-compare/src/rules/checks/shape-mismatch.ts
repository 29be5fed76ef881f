import type { SideResult } from "../../model/tensor-result.ts";
import { formatShape } from "../../model/view.ts";
import type { ComparedPair, Failure } from "../rule.ts";

/** `shape_mismatch`: the shapes differ, even after the ranks were joined and the layouts fitted. */
export function shapeMismatch({ measured, sides: { baseline, target } }: ComparedPair): Failure | undefined {
  if (measured) return undefined;
  const describe = ({ dtype, shape = [] }: SideResult): string => `${dtype} ${formatShape(shape)}`;
  return {
    reason: "shape_mismatch",
    message: `the baseline is ${describe(baseline)}, but the target ${describe(target)}`,
  };
}
