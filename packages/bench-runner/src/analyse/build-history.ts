import { basename } from "node:path";
import type { Warning } from "@diag/calls";
import { getOrSet } from "@diag/stats";
import { listSome } from "@diag/terminal";
import { DEFAULT_CONFIDENCE, isCompared, marginPercentOf, type VerdictOptions } from "../model/criteria.ts";
import { keyOf, seriesName } from "../model/experiment.ts";
import { type BenchHistory, HISTORY, type HistoryPoint, type HistoryTrack } from "../model/history.ts";
import type { Metric } from "../model/metric.ts";
import type { Lineage } from "../model/saved-run.ts";
import { changePoints, hidesChange, type Level, levelsAround, thresholdOf } from "./change-points.ts";
import { inCommitOrder, type Moment, momentOf } from "./commit-order.ts";
import { batchLevel, DRIFT_ALLOWANCE, repeats } from "./estimate.ts";
import { machineWarnings, type Side } from "./join-sides.ts";

const SHORT_COMMIT_LENGTH = 8;

/** One file's result on a track. */
interface Entry {
  readonly moment: Moment;
  readonly file: string;
  readonly failed: boolean;
  /** Absent where the run failed, or has no samples above 0. */
  readonly level: Level | undefined;
}

interface Track {
  readonly name: string;
  readonly metric: Metric;
  readonly entries: Entry[];
}

/**
 * Follows each benchmark through the files: in the order of their commits, or as given if a file has no date.
 * `known` adds to the lineages that the files hold.
 */
export function buildHistory(
  files: readonly Side[],
  criteria: VerdictOptions,
  known: Readonly<Record<string, Lineage>> = {},
): BenchHistory {
  const lineages = Object.assign({}, ...files.map(({ experiment }) => experiment.origin?.lineages), known);
  const all = collectTracks(files, criteria, new Map(Object.entries(lineages)));
  const measured = all.filter(({ entries }) => entries.some(({ level }) => level));
  const undated = files.filter(({ experiment }) => experiment.origin === null).map(({ label }) => label);
  const alpha = (1 - (criteria.confidence ?? DEFAULT_CONFIDENCE)) / measured.length;
  const tracks = measured.map((track) =>
    markChanges(track, undated.length === 0, Math.log1p(marginPercentOf(track.metric, criteria) / 100), alpha),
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
  const unfinished = files.filter(({ experiment }) => experiment.warnings.some(({ code }) => code === "unfinished"));
  const unordered = tracks.filter(({ undecided }) => undecided === "order_unknown").map(({ name }) => name);
  return {
    schema: HISTORY,
    tracks,
    leftOut: [...gaps(true), ...gaps(false)],
    warnings: [
      ...machineWarnings(files.map(({ experiment }) => experiment.origin?.machine)),
      ...warn("failed", "Failed, and so left out", gaps(true)),
      ...warn("unavailable", "Without samples above 0, and so left out", gaps(false)),
      ...warn(
        "order_unknown",
        "Commits share a date, as after a rebase. Run this in a full clone of their repository to place the changes of",
        unordered,
      ),
      ...warn(
        "undated",
        "The order is that of the files' names, since these have no date",
        undated.length < files.length ? undated : [],
      ),
      ...warn(
        "unfinished",
        "These runs did not finish",
        unfinished.map(({ label }) => label),
      ),
    ],
  };
}

function collectTracks(
  files: readonly Side[],
  criteria: VerdictOptions,
  lineages: ReadonlyMap<string, Lineage>,
): Track[] {
  const tracks = new Map<string, Track>();
  for (const { label: file, experiment } of files) {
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
        entries.push({ moment, file, failed, level });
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
  const points = measured.map(({ moment: { commit }, file, logMean }): HistoryPoint => {
    const label = commit?.slice(0, SHORT_COMMIT_LENGTH) ?? basename(file);
    return { label, commit, file, value: Math.exp(logMean) };
  });
  const cuts = changePoints(measured, logMargin, alpha);
  const logMeans = measured.map(({ logMean }) => logMean);
  const found = levelsAround(logMeans, cuts).map(({ step }, nth): HistoryTrack["changes"][number] => {
    const index = Number(cuts[nth]);
    return { index, label: points[index]?.label ?? "", ratio: Math.exp(step), verdict: step > 0 ? "slower" : "faster" };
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

function warn(code: string, opening: string, names: readonly string[]): Warning[] {
  return names.length > 0 ? [{ code, message: `${opening}: ${listSome(names)}.` }] : [];
}
