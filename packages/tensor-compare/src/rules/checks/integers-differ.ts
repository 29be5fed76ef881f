import { count } from "@diag/terminal";
import type { ComparedPair, Failure } from "../rule.ts";

/**
 * `integers_differ`: integers and booleans must be equal, whatever the threshold. A token id that is off by one is
 * another token.
 */
export function integersDiffer({ measured, mismatches }: ComparedPair): Failure | undefined {
  if (!measured || !mismatches) return undefined;
  return { reason: "integers_differ", message: `${mismatches} of ${count(measured.count, "integer")} differ` };
}
