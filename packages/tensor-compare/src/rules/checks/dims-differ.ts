import type { ComparedPair, Failure } from "../rule.ts";

/** `dims_differ`: the two sides' dims contradict each other. */
export function dimsDiffer({ aligned: { conflict } }: ComparedPair): Failure | undefined {
  return conflict && { reason: "dims_differ", message: conflict.message };
}
