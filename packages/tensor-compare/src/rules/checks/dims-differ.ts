import type { ComparedPair, Failure } from "../rule.ts";

export function dimsDiffer({ aligned: { conflict } }: ComparedPair): Failure | undefined {
  return conflict && { reason: "dims_differ", message: conflict.message };
}
