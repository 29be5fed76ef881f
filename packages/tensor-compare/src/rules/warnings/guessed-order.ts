import type { Warning } from "@diag/calls";
import type { FinishedRun } from "../rule.ts";

/** With one failure, the order does not matter. */
export function guessedOrder({ setup, tensors }: FinishedRun): Warning[] {
  if (setup.ordered || tensors.filter(({ status }) => status === "failed").length <= 1) return [];
  const message = "These files don't record execution order, so the first divergent tensor is a guess from the names.";
  return [{ code: "order_unknown", message }];
}
