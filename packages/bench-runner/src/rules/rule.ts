import type { Warning } from "@diag/calls";
import { listSome } from "@diag/terminal";
import type { Followed } from "../analyse/history/tracks.ts";
import { type Experiment, type Match, type Series, seriesName } from "../model/experiment.ts";
import { METRIC } from "../model/metric.ts";
import type { Comparison } from "../model/report.ts";
import type { Circumstances } from "../model/saved-run.ts";

/** The samples, what was to be compared, and what came of it. */
interface Judged {
  readonly experiment: Experiment;
  readonly matches: readonly Match[];
  readonly comparisons: readonly Comparison[];
}

/** One comparison, with how its two sides were measured. */
interface Claim {
  readonly experiment: Experiment;
  readonly comparison: Comparison;
  readonly before: Circumstances;
  readonly after: Circumstances;
}

export interface ReportRule {
  /** The code of its warning, and of the verdicts that it withholds. */
  readonly name: string;
  /** Where the samples do not earn the verdict, the reason in a few words. */
  withhold?(claim: Claim): string | false;
  check?(judged: Judged): Warning[];
}

export interface HistoryRule {
  readonly name: string;
  check(followed: Followed): Warning[];
}

/** One warning that lists `names`, or none without any. */
export function warnOf(code: string, names: readonly string[], message: (list: string) => string): Warning[] {
  return names.length > 0 ? [{ code, message: message(listSome([...new Set(names)])) }] : [];
}

export function seriesWhere({ series }: Experiment, test: (circumstances: Circumstances) => unknown): Series[] {
  return series.filter(({ circumstances }) => [...circumstances.values()].some(test));
}

export function withheldBy(code: string, comparisons: readonly Comparison[]): string[] {
  return comparisons.filter(({ withheld }) => withheld === code).map(seriesName);
}

// With fewer samples, chance makes a trend or two groups too often.
const MIN_SAMPLES_FOR_SHAPE = 9;

/** The names of the series whose times have a shape. */
export function timesWhere({ series }: Experiment, hasShape: (times: readonly number[]) => boolean): string[] {
  return series
    .filter(({ samples }) => {
      const times = samples.get(METRIC.wall) ?? samples.get(METRIC.secondsPerCall) ?? [];
      return times.length >= MIN_SAMPLES_FOR_SHAPE && times.every((time) => time > 0) && hasShape(times);
    })
    .map(seriesName);
}
