import { listSome } from "@diag/terminal";
import { type HistoryRule, type ReportRule, warnOf } from "./rule.ts";

/** `unavailable`: a metric could not be measured, as with a counter that the machine lacks. */
export const unavailable: ReportRule = {
  name: "unavailable",
  check({ experiment }) {
    const metrics = new Set(experiment.series.flatMap((one) => [...one.unavailable]));
    const advice = metrics.has("instructions") ? " The callgrind tool counts instructions on any machine." : "";
    const message = `Unavailable on this machine, and so without a verdict: ${listSome([...metrics], 8)}.${advice}`;
    return metrics.size > 0 ? [{ code: unavailable.name, message }] : [];
  },
};

/** `unavailable`: a metric could not be measured in some of the runs. */
export const unavailableInHistory: HistoryRule = {
  name: unavailable.name,
  check: ({ unmeasured }) =>
    warnOf(unavailable.name, unmeasured, (list) => `Without samples above 0, and so left out: ${list}.`),
};
