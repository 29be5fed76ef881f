import type { ReportRule } from "./rule.ts";

const message =
  "The sides were not measured side by side, so the machine may have drifted between them. " +
  "For sharper answers, interleave them with diag bench exec or diag bench run.";

/** `unpaired`: the sides were not run in turns, so the machine's drift may be in the ratio. */
export const unpaired: ReportRule = {
  name: "unpaired",
  check: ({ experiment, comparisons }) =>
    !experiment.paired && comparisons.some(({ method }) => method === "unpaired")
      ? [{ code: unpaired.name, message }]
      : [],
};
