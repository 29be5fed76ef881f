import { type HistoryRule, warnOf } from "./rule.ts";

/** `unfinished`: a run was stopped before its end. */
export const unfinishedRuns: HistoryRule = {
  name: "unfinished",
  check({ files }) {
    const cut = files.filter(({ experiment }) => experiment.warnings.some(({ code }) => code === unfinishedRuns.name));
    return warnOf(
      unfinishedRuns.name,
      cut.map(({ label }) => label),
      (list) => `These runs did not finish: ${list}.`,
    );
  },
};
