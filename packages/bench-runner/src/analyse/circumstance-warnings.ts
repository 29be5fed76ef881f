import type { Warning } from "@diag/calls";
import { listSome } from "@diag/terminal";
import { type Experiment, type Series, seriesName } from "../model/experiment.ts";
import type { Comparison } from "../model/report.ts";
import type { Circumstances } from "../model/saved-run.ts";

const MOSTLY = 0.5;

/** Says where the samples may not be of the benchmarks' work, and what to do about it. */
export function circumstanceWarnings({ series }: Experiment, comparisons: readonly Comparison[]): Warning[] {
  const where = (test: (circumstances: Circumstances) => unknown): Series[] =>
    series.filter(({ circumstances }) => [...circumstances.values()].some(test));
  const withheld = (reason: Comparison["withheld"]): string[] =>
    comparisons.filter((one) => one.withheld === reason).map(seriesName);
  const endings = where(({ exitCodes }) => exitCodes?.some((code) => code !== 0)).map((one) => {
    const codes = new Set([...one.circumstances.values()].flatMap(({ exitCodes = [] }) => exitCodes));
    return `${seriesName(one)} exited with ${[...codes].join(" or ")}`;
  });
  const endedDifferently = withheld("ended_differently").length > 0;
  return [
    ...warn(endedDifferently ? "ended_differently" : "failure_ignored", endings, (list) =>
      endedDifferently
        ? `The sides ended differently, so one may have stopped early: ${list}. If that is meant, add "|| true".`
        : `Timed whatever the exit code: ${list}.`,
    ),
    ...warn(
      "same_file",
      withheld("same_file"),
      (list) => `The size of ${list} is that of the baseline's very file. For a script, that is its interpreter.`,
    ),
    ...warn(
      "mostly_startup",
      [...where(({ workShare = 1 }) => workShare < MOSTLY).map(seriesName), ...withheld("mostly_startup")],
      (list) => `The counts of ${list} hold start-up and one call of run(). Add a main block that calls it in a loop.`,
    ),
    ...warn(
      "cold_start",
      where(({ startedCold }) => startedCold).map(seriesName),
      (list) =>
        `The first call of ${list} took far longer than the rest, and is not in the times. bench exec includes it.`,
    ),
  ];
}

function warn(code: string, names: readonly string[], message: (list: string) => string): Warning[] {
  return names.length > 0 ? [{ code, message: message(listSome([...new Set(names)])) }] : [];
}
