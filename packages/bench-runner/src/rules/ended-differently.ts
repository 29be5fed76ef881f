import { seriesName } from "../model/experiment.ts";
import { type ReportRule, seriesWhere, warnOf, withheldBy } from "./rule.ts";

/**
 * `ended_differently`, withheld: under `--ignore-failure`, the sides' exit codes differ, so one may have stopped at an
 * error. Add `|| true` if that is meant. A crash, or a program that is not found, always fails.
 */
export const endedDifferently: ReportRule = {
  name: "ended_differently",
  withhold: ({ before, after }) =>
    String(before.exitCodes ?? [0]) !== String(after.exitCodes ?? [0]) && "the sides ended differently",
  check({ experiment, comparisons }) {
    const endings = seriesWhere(experiment, ({ exitCodes }) => exitCodes?.some((code) => code !== 0)).map((one) => {
      const codes = new Set([...one.circumstances.values()].flatMap(({ exitCodes = [] }) => exitCodes));
      return `${seriesName(one)} exited with ${[...codes].join(" or ")}`;
    });
    if (withheldBy(endedDifferently.name, comparisons).length === 0) {
      return warnOf("failure_ignored", endings, (list) => `Timed whatever the exit code: ${list}.`);
    }
    return warnOf(
      endedDifferently.name,
      endings,
      (list) => `The sides ended differently, so one may have stopped early: ${list}. If that is meant, add "|| true".`,
    );
  },
};
