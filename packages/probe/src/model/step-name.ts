import type { Finding } from "./results.ts";

/** A finding's first step, as "100" in training and "eval 100" elsewhere. */
export function stepName({ phase, firstStep }: Pick<Finding, "phase" | "firstStep">): string {
  return `${phase === "train" ? "" : `${phase} `}${firstStep}`;
}
