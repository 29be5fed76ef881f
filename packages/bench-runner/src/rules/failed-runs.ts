import { type HistoryRule, warnOf } from "./rule.ts";

/** `failed`: a benchmark failed in a run, which is left out. */
export const failedRuns: HistoryRule = {
  name: "failed",
  check: ({ failed }) => warnOf(failedRuns.name, failed, (list) => `Failed, and so left out: ${list}.`),
};
