import type { ComparisonRule } from "../rule.ts";

/** `decoders_differ`: another decoder alone can move cycles by a few percent. */
export const decodersDiffer: ComparisonRule = {
  code: "decoders_differ",
  check([a, b]) {
    if (a.decoder === b.decoder) return undefined;
    const names = [a, b].map(({ decoder }) => decoder ?? "an unknown decoder").join(" and ");
    const effect = "That alone can move cycles by a few percent, and double the hits of barriers.";
    return `The decoders ${a.decoder && b.decoder ? "differ" : "may differ"} (${names}). ${effect}`;
  },
};
