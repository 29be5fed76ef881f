import { type HistoryRule, warnOf } from "./rule.ts";

export const failedRuns: HistoryRule = {
  name: "failed",
  check: ({ failed }) => warnOf(failedRuns.name, failed, (list) => `Failed, and so left out: ${list}.`),
};
