import { count } from "@diag/terminal";
import type { CaptureRule } from "../rule.ts";

/** `no_waves`: no wave ran on the traced compute unit. */
export const noWaves: CaptureRule = {
  code: "no_waves",
  appliesTo: ["waves"],
  makesUseless: () => true,
  check({ totals, launches, warnings }) {
    if (totals.waves > 0) return undefined;
    if (warnings.some(({ code }) => code === "damaged_file"))
      return "No waves are left in the files that could be read.";
    return launches.starts > 0
      ? `No waves ran on the traced CU: the ${count(launches.starts, "wave")} that started went elsewhere. ` +
          "Launch a larger grid, or change rocprofv3's --att-target-cu, --att-shader-engine-mask or --att-simd-select."
      : "No waves ran on the traced shader engines. Check rocprofv3's --kernel-include-regex, widen " +
          "--att-shader-engine-mask, change --att-target-cu, or launch a larger grid.";
  },
};
