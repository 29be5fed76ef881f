import { at, getOrSet } from "@diag/stats";
import { DEFAULT_CONFIDENCE, isCompared, marginPercentOf, type VerdictOptions } from "../../model/criteria.ts";
import { keyOf, type Side, seriesName } from "../../model/experiment.ts";
import type { HistoryPoint, HistoryTrack } from "../../model/history.ts";
import type { Metric } from "../../model/metric.ts";
import type { Lineage } from "../../model/saved-run.ts";
import { batchLevel, DRIFT_ALLOWANCE, repeats } from "../statistics/estimate.ts";
import { changePoints, hidesChange, type Level, levelsAround, thresholdOf } from "./change-points.ts";
import { inCommitOrder, type Moment, momentOf } from "./commit-order.ts";

const SHORT_COMMIT_LENGTH = 8;

/** One file's result on a track. */
interface Entry {
  readonly moment: Moment;
  readonly file: string;
  readonly shortName: string;
  readonly failed: boolean;
  /** Absent where the run failed, or has no samples above 0. */
  readonly level: Level | undefined;
}

interface Track {
  readonly name: string;
  readonly metric: Metric;
  readonly entries: Entry[];
}

export interface Followed {
  readonly files: readonly Side[];
  readonly tracks: HistoryTrack[];
  /** The results that give no point, by name: those that failed, and those without samples above 0. */
  readonly failed: readonly string[];
  readonly unmeasured: readonly string[];
}

/**
 * Follows each benchmark through the files: in the order of their commits, or as given if a file has no date.
 * `known` adds to the lineages that the files hold.
 */
export function followTracks(
  files: readonly Side[],
  criteria: VerdictOptions,
  known: Readonly<Record<string, Lineage>> = {},
): Followed {
  const lineages = Object.assign({}, ...files.map(({ experiment }) => experiment.origin?.lineages), known);
  const all = collectTracks(files, criteria, new Map(Object.entries(lineages)));
  const measured = all.filter(({ entries }) => entries.some(({ level }) => level));
  const areDated = files.every(({ experiment }) => experiment.origin !== null);
  const alpha = (1 - (criteria.confidence ?? DEFAULT_CONFIDENCE)) / measured.length;
  const tracks = measured.map((track) =>
    markChanges(track, areDated, Math.log1p(marginPercentOf(track.metric, criteria) / 100), alpha),
  );
  const gaps = (failed: boolean): string[] => [
    ...new Set(
      all.flatMap(({ name, metric, entries }) =>
        entries
          .filter((entry) => !entry.level && entry.failed === failed)
          .map(({ file }) => `${failed ? "" : `${metric.name} of `}${name} in ${file}`),
      ),
    ),
  ];
  return { files, tracks, failed: gaps(true), unmeasured: gaps(false) };
}

function collectTracks(
  files: readonly Side[],
  criteria: VerdictOptions,
  lineages: ReadonlyMap<string, Lineage>,
): Track[] {
  const tracks = new Map<string, Track>();
  for (const { label: file, shortName, experiment } of files) {
    const { origin, candidates, metrics } = experiment;
    for (const series of experiment.series) {
      const candidate = candidates.find(({ name }) => name === series.candidate);
      const moment = momentOf(candidate?.commit ?? origin?.commit, origin?.startedAt, lineages);
      const track = candidate?.track ?? series.candidate;
      const name = track === "" ? series.benchmark : seriesName({ benchmark: series.benchmark, candidate: track });
      const failed = series.failure !== null;
      for (const metric of metrics.filter((one) => isCompared(one, criteria))) {
        const samples = series.samples.get(metric.name);
        const isOthersMetric = !samples && series.samples.size > 0 && !series.unavailable.has(metric.name);
        if (isOthersMetric && !failed) continue;
        const level = !failed && samples?.every((value) => value > 0) ? levelOf(samples, metric, criteria) : undefined;
        const { entries } = getOrSet(tracks, keyOf(name, metric.name), (): Track => ({ name, metric, entries: [] }));
        entries.push({ moment, file, shortName, failed, level });
      }
    }
  }
  return [...tracks.values()];
}

function levelOf(samples: readonly number[], metric: Metric, criteria: VerdictOptions): Level {
  const level = batchLevel(samples, metric.repeatable ? 0 : DRIFT_ALLOWANCE);
  const isExact = metric.repeatable && repeats(samples, marginPercentOf(metric, criteria));
  return isExact ? { ...level, variance: 0, degrees: Infinity } : level;
}

function markChanges(
  { name, metric, entries }: Track,
  isDated: boolean,
  logMargin: number,
  alpha: number,
): HistoryTrack {
  const ordered = isDated ? inCommitOrder(entries) : entries.map((entry) => ({ ...entry, isPlaced: true }));
  const measured = ordered.flatMap(({ level, ...entry }) => (level ? { ...entry, ...level } : []));
  const points = measured.map(({ moment: { commit }, file, shortName, logMean }): HistoryPoint => {
    const label = commit?.slice(0, SHORT_COMMIT_LENGTH) ?? shortName;
    return { label, commit, file, value: Math.exp(logMean) };
  });
  const cuts = changePoints(measured, logMargin, alpha);
  const logMeans = measured.map(({ logMean }) => logMean);
  const found = levelsAround(logMeans, cuts).map(({ step }, nth): HistoryTrack["changes"][number] => {
    const index = at(cuts, nth);
    return { index, label: at(points, index).label, ratio: Math.exp(step), verdict: step > 0 ? "slower" : "faster" };
  });
  // Beside a commit that may belong elsewhere, a step may be at another commit, and of the other sign.
  const changes = found.filter(({ index }) => measured.slice(index - 1, index + 1).every(({ isPlaced }) => isPlaced));
  const track = { name, metric: metric.name, unit: metric.unit, points, changes };
  if (ordered.at(-1)?.failed) return { ...track, undecided: "latest_failed" };
  if (changes.length < found.length) return { ...track, undecided: "order_unknown" };
  const canTell = measured.length > 1 && Number.isFinite(thresholdOf(measured, alpha));
  const isOpen = changes.length === 0 && (!canTell || hidesChange(measured, logMargin));
  return isOpen ? { ...track, undecided: "too_few_results" } : track;
}
