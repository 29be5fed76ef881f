import type { Warning } from "@diag/calls";
import { type FinishedRun, warnAbout } from "../rule.ts";

const REASONS = {
  drift: "the error grows smoothly from rounding, and leaps nowhere",
  near_tie: "a router flipped a near tie, and the other tokens agree",
  vanishing: "a key's bias has no gradient but rounding",
} as const;

export function excusedErrors(run: FinishedRun): Warning[] {
  return Object.entries(REASONS).flatMap(([code, reason]) =>
    warnAbout(
      run,
      code,
      ({ excused }) => excused === code,
      (amount, names) =>
        `${amount} passed above the threshold, since ${reason}: ${names}. --diff-threshold 0.001 is strict.`,
    ),
  );
}
