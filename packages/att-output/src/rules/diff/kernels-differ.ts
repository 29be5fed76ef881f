import type { ComparisonRule } from "../rule.ts";

/** `kernels_differ`: the kernels have different names. */
export const kernelsDiffer: ComparisonRule = {
  code: "kernels_differ",
  check(runs) {
    const [a, b] = runs.map(({ kernels }) => kernels[0]);
    return a === undefined || b === undefined || a === b ? undefined : `The kernels' names differ (${a} and ${b}).`;
  },
};
