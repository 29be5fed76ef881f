import type { Warning } from "@diag/calls";
import { type FinishedRun, warnAbout } from "../rule.ts";

/** In a run, a weight in the wrong place spoils what follows. A checkpoint has no such witness. */
export function pairedByValues(run: FinishedRun): Warning[] {
  return warnAbout(
    run,
    "paired_by_values",
    ({ pairing }) => run.setup.areCheckpoints === true && pairing?.by === "values",
    (amount, names) =>
      `${amount} paired by values alone, which cannot show two names swapped in every layer: ${names}. Check the pairs with --save-map.`,
  );
}
