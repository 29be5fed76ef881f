import type { SideResult } from "../../model/tensor-result.ts";
import { formatShape } from "../../model/view.ts";
import type { ComparedPair, Failure } from "../rule.ts";

export function shapeMismatch({ measured, sides: { baseline, target } }: ComparedPair): Failure | undefined {
  if (measured) return undefined;
  const describe = ({ dtype, shape = [] }: SideResult): string => `${dtype} ${formatShape(shape)}`;
  return {
    reason: "shape_mismatch",
    message: `the baseline is ${describe(baseline)}, but the target ${describe(target)}`,
  };
}
