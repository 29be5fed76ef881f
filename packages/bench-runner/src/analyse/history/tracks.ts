import { at, getOrSet } from "@diag/stats";
import { DEFAULT_CONFIDENCE, isCompared, type Margin, marginOf, type VerdictOptions } from "../../model/criteria.ts";
import { keyOf, type Side, seriesName, spreadOf } from "../../model/experiment.ts";
import type { HistoryPoint, HistoryTrack } from "../../model/history.ts";
import type { Metric } from "../../model/metric.ts";
import type { Lineage, Spread } from "../../model/saved-run.ts";
import type { Centre } from "../statistics/centre.ts";
import { DRIFT_ALLOWANCE, repeats, robustLevel } from "../statistics/estimate.ts";
import { inCommitOrder, type Moment, momentOf } from "./commit-order.ts";
import { shapeOf } from "./steps.ts";

const SHORT_COMMIT_LENGTH = 8;

/** One file's result on a track. */
interface Entry {
  readonly moment: Moment;
  readonly file: string;
  readonly shortName: string;
  readonly failed: boolean;
  /** Absent where the run failed, or has no samples above 0. */
  readonly level: Centre | undefined;
}

interface Track {
  readonly name: string;
  readonly metric: Metric;
  readonly entries: Entry[];
}

export interface Followed {
  readonly files: readonly Side[];
  readonly tracks: HistoryTrack[];
  /** Not every result has a date or an ancestry, so they stand as given. */
  readonly isByName: boolean;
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
  const areDated = all.every(({ entries }) => entries.every(({ moment }) => Number.isFinite(moment.dateMs)));
  const alpha = (1 - (criteria.confidence ?? DEFAULT_CONFIDENCE)) / measured.length;
  const tracks = measured.map((track) => markChanges(track, areDated, marginOf(track.metric, criteria), alpha));
  const gaps = (failed: boolean): string[] => [
    ...new Set(
      all.flatMap(({ name, metric, entries }) =>
        entries
          .filter((entry) => !entry.level && entry.failed === failed)
          .map(({ file }) => `${failed ? "" : `${metric.name} of `}${name} in ${file}`),
      ),
    ),
  ];
  return { files, tracks, isByName: !areDated, failed: gaps(true), unmeasured: gaps(false) };
}

export function isDated({ experiment: { origin } }: Side): boolean {
  return Number.isFinite(Date.parse(origin?.commit?.committedAt ?? origin?.startedAt ?? ""));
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
        const level =
          !failed && samples?.every((value) => value > 0)
            ? levelOf(samples, metric, criteria, spreadOf(series, metric))
            : undefined;
        const { entries } = getOrSet(tracks, keyOf(name, metric.name), (): Track => ({ name, metric, entries: [] }));
        entries.push({ moment, file, shortName, failed, level });
      }
    }
  }
  return [...tracks.values()];
}

function levelOf(
  samples: readonly number[],
  metric: Metric,
  criteria: VerdictOptions,
  spread: Spread | undefined,
): Centre {
  const level = robustLevel(samples, metric.repeatable ? 0 : DRIFT_ALLOWANCE, spread);
  const isExact = metric.repeatable && repeats(samples, marginOf(metric, criteria).percent);
  return isExact ? { ...level, variance: 0, degrees: Infinity } : level;
}

function markChanges({ name, metric, entries }: Track, areDated: boolean, margin: Margin, alpha: number): HistoryTrack {
  // Names that are commits sort at random.
  const ordered = areDated
    ? inCommitOrder(entries)
    : entries.map((entry) => ({
        ...entry,
        isPlaced: entry.moment.commit === null || Number.isFinite(entry.moment.dateMs),
      }));
  const measured = ordered.flatMap(({ level, ...entry }) => (level ? { ...entry, ...level } : []));
  const { steps, spikes, plateaus, mayEndInSpike, isTooShort, detectable } = shapeOf(measured, margin, alpha);
  const points = measured.map(({ moment: { commit }, file, shortName, value }, index): HistoryPoint => {
    const label = commit?.slice(0, SHORT_COMMIT_LENGTH) ?? shortName;
    return { label, commit, file, value: Math.exp(value), ...(spikes.includes(index) && { spike: true }) };
  });
  const { higherIsBetter = false, unit } = metric;
  const found = steps.map(({ index, size }): HistoryTrack["changes"][number] => ({
    index,
    label: at(points, index).label,
    ratio: Math.exp(size),
    verdict: size > 0 === higherIsBetter ? "faster" : "slower",
  }));
  // Beside a commit that may belong elsewhere, a step may be at another commit and of the other sign, and a spike a step.
  const isPlacedAt = (index: number): boolean =>
    measured.slice(Math.max(0, index - 1), index + 1).every(({ isPlaced }) => isPlaced);
  const changes = found.filter(({ index }) => isPlacedAt(index));
  const track = { name, metric: metric.name, unit, ...(higherIsBetter && { higherIsBetter }), points, changes };
  if (ordered.at(-1)?.failed) return { ...track, undecided: "latest_failed" };
  if (changes.length < found.length || !spikes.every(isPlacedAt)) return { ...track, undecided: "order_unknown" };
  if (isTooShort && !mayEndInSpike) return { ...track, undecided: "too_few_results" };
  const best = higherIsBetter ? Math.max(...plateaus) : Math.min(...plateaus);
  const latestOverBest = Math.exp(at(plateaus, plateaus.length - 1) - best);
  const hidesMargin = Number.isFinite(detectable) && detectable > margin.up;
  return {
    ...track,
    latestOverBest,
    ...(hidesMargin && { detectablePercent: 100 * Math.expm1(detectable) }),
    ...(mayEndInSpike && { undecided: "maybe_spike" }),
  };
}
