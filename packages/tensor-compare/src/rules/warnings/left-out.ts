import type { Warning } from "@diag/calls";
import { groupBy } from "@diag/stats";
import { SIDES } from "../../model/pair.ts";
import { type FinishedRun, warnAbout } from "../rule.ts";

/** What reading the runs and comparing each tensor had to leave out, one warning per kind. */
export function leftOut(run: FinishedRun): Warning[] {
  const { setup, tensors, label } = run;
  const advice = setup.config.inferDims
    ? "No layout fits; give --override-dims."
    : "Try --infer-dims or --override-dims.";
  const notes = tensors.flatMap((tensor) => (tensor.warnings ?? []).map((warning) => ({ tensor, ...warning })));
  return [
    ...setup.warnings,
    ...warnAbout(
      run,
      "ranks_not_joined",
      ({ reason }) => reason === "ranks_not_joined",
      (amount, names) => `${amount} not compared, since their ranks could not be joined: ${names}. ${advice}`,
    ),
    ...SIDES.flatMap((side) =>
      warnAbout(
        run,
        `only_in_${side}`,
        ({ reason, coveredBy }) => reason === `only_in_${side}` && coveredBy === undefined,
        (amount, names) => `${amount} only in the ${side}: ${names}.`,
      ),
    ),
    ...[...groupBy(notes, ({ code }) => code)].map(([code, [first, ...others]]) => ({
      code,
      message: `${label(first.tensor)}: ${first.message}.${others.length > 0 ? ` The like holds for ${others.length} more.` : ""}`,
    })),
  ];
}
