import { type HistoryRule, warnOf } from "./rule.ts";

export const undated: HistoryRule = {
  name: "undated",
  check({ files }) {
    const labels = files.filter(({ experiment }) => experiment.origin === null).map(({ label }) => label);
    // Where no file has a date, nobody expects another order.
    return warnOf(
      undated.name,
      labels.length < files.length ? labels : [],
      (list) => `The order is that of the files' names, since these have no date: ${list}.`,
    );
  },
};
