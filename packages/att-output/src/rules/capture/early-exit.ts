import { count } from "@diag/terminal";
import type { CaptureRule } from "../rule.ts";

// Waves that leave at the kernel's first bounds check run a few dozen instructions.
const EARLY_EXIT = { shareOfRows: 0.05, instructionsPerWave: 50 };

/** `early_exit`: the traced waves ran under 5% of the kernel, so its counters are mostly zeros. */
export const earlyExit: CaptureRule = {
  code: "early_exit",
  appliesTo: ["waves"],
  check({ totals, counters }, kernelRows) {
    const ran = kernelRows.filter((row) => counters.of(row).hits > 0).length;
    const isBrief = totals.instructions < EARLY_EXIT.instructionsPerWave * totals.waves;
    if (!isBrief || ran >= EARLY_EXIT.shareOfRows * kernelRows.length) return undefined;
    return (
      `The counters are mostly zeros: only ${ran} of the kernel's ${count(kernelRows.length, "instruction")} ran, ` +
      "so the traced waves had no work. Use a larger problem, or another --att-target-cu."
    );
  },
};
