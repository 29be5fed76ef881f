import { count } from "@diag/terminal";
import type { CaptureRule } from "../rule.ts";

/** `no_instructions`: the traced waves ran no instructions. */
export const noInstructions: CaptureRule = {
  code: "no_instructions",
  appliesTo: ["waves"],
  makesUseless: () => true,
  check({ totals: { waves, instructions } }) {
    if (waves === 0 || instructions > 0) return undefined;
    return `The ${count(waves, "traced wave")} ran no instructions. Is the kernel empty?`;
  },
};
