import { type ReportRule, warnOf, withheldBy } from "./rule.ts";

/**
 * `same_file`, withheld: `size` was given one file on both sides, as with `sh a.sh` and `sh b.sh`. Name the binaries.
 */
export const sameFile: ReportRule = {
  name: "same_file",
  withhold: ({ experiment, comparison, before, after }) =>
    comparison.verdict === "equivalent" &&
    experiment.paired &&
    before.files !== undefined &&
    before.files === after.files &&
    "both sides are one file",
  check: ({ comparisons }) =>
    warnOf(
      sameFile.name,
      withheldBy(sameFile.name, comparisons),
      (list) => `The size of ${list} is that of the baseline's very file. For a script, that is its interpreter.`,
    ),
};
