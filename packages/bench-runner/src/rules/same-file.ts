import { type ReportRule, warnOf, withheldBy } from "./rule.ts";

/** The size of `sh a.sh` and of `sh b.sh` is that of `sh`. */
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
