import { samplesOf } from "../../analyse/hotspots/pc-samples.ts";
import type { CaptureRule } from "../rule.ts";

/** `no_samples`: a directory of PC samples holds none. */
export const noSamples: CaptureRule = {
  code: "no_samples",
  appliesTo: ["samples"],
  makesUseless: () => true,
  check({ code }) {
    if (code.rows.some((row) => samplesOf(code.document, row).samples > 0)) return undefined;
    return "The directory holds no PC samples. Sample more often, or a longer kernel.";
  },
};
