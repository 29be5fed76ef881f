import type { ComparisonRule } from "../rule.ts";

/** `targets_differ`: the sides ran on different GPUs, whose cycles do not compare. */
export const targetsDiffer: ComparisonRule = {
  code: "targets_differ",
  check([a, b]) {
    // One side may know only the generation, such as "gfx9".
    if (a.target.startsWith(b.target) || b.target.startsWith(a.target)) return undefined;
    return `The targets differ (${a.target} and ${b.target}), so their cycles do not compare.`;
  },
};
