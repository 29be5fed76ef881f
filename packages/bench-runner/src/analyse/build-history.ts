import { basename } from "node:path";
import type { Warning } from "@diag/calls";
import { getOrSet } from "@diag/stats";
import { listSome } from "@diag/terminal";
import { DEFAULT_CONFIDENCE, isCompared, marginPercentOf, type VerdictOptions } from "../model/criteria.ts";
import { keyOf, seriesName } from "../model/experiment.ts";
import { type BenchHistory, HISTORY, type HistoryPoint, type HistoryTrack } from "../model/history.ts";
import type { Metric } from "../model/metric.ts";
import { changePoints, type Level, levelsAround } from "./change-points.ts";
import { batchLevel, DRIFT_ALLOWANCE, repeats } from "./estimate.ts";
import { machineWarnings, type Side } from "./join-sides.ts";

const SHORT_COMMIT_LENGTH = 8;

interface Entry extends Level {
  readonly point: HistoryPoint;
  /** When it was committed and when measured, in ms; NaN for other programs' files. */
  readonly times: readonly [number, number];
}

interface Track {
  readonly name: string;
  readonly metric: Metric;
  readonly entries: Entry[];
}

/** Follows each benchmark through the files: by commit date, or in the order given if a file has no date. */
export function buildHistory(files: readonly Side[], criteria: VerdictOptions): BenchHistory {
  const tracks = collectTracks(files, criteria);
  const areDated = files.every(({ experiment }) => experiment.origin !== null);
  const alpha = (1 - (criteria.confidence ?? DEFAULT_CONFIDENCE)) / tracks.length;
  for (const { entries } of areDated ? tracks : []) {
    entries.sort((a, b) => a.times[0] - b.times[0] || a.times[1] - b.times[1]);
  }
  return {
    schema: HISTORY,
    tracks: tracks.map((track) => markChanges(track, marginPercentOf(track.metric, criteria), alpha)),
    warnings: [...machineWarnings(files.map(({ experiment }) => experiment.origin?.machine)), ...gapWarnings(files)],
  };
}

function collectTracks(files: readonly Side[], criteria: VerdictOptions): Track[] {
  const tracks = new Map<string, Track>();
  for (const { label: file, experiment } of files) {
    const { origin, candidates, metrics } = experiment;
    for (const series of experiment.series.filter(({ failure }) => failure === null)) {
      const candidate = candidates.find(({ name }) => name === series.candidate);
      const commit = candidate?.commit ?? origin?.commit;
      const track = candidate?.track ?? series.candidate;
      const name = track === "" ? series.benchmark : seriesName({ benchmark: series.benchmark, candidate: track });
      for (const metric of metrics.filter((one) => isCompared(one, criteria))) {
        const samples = series.samples.get(metric.name);
        if (!samples?.every((value) => value > 0)) continue;
        const level = levelOf(samples, metric, criteria);
        const label = commit?.id.slice(0, SHORT_COMMIT_LENGTH) ?? basename(file);
        const startedAtMs = Date.parse(origin?.startedAt ?? "");
        getOrSet(tracks, keyOf(name, metric.name), () => ({ name, metric, entries: [] })).entries.push({
          ...level,
          point: { label, commit: commit?.id ?? null, file, value: Math.exp(level.logMean) },
          times: [commit ? Date.parse(commit.committedAt) : startedAtMs, startedAtMs],
        });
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

function markChanges({ name, metric, entries }: Track, marginPercent: number, alpha: number): HistoryTrack {
  const cuts = changePoints(entries, Math.log1p(marginPercent / 100), alpha);
  const points = entries.map(({ point }) => point);
  const logMeans = entries.map(({ logMean }) => logMean);
  const changes = levelsAround(logMeans, cuts).map(({ step }, nth): HistoryTrack["changes"][number] => {
    const index = Number(cuts[nth]);
    return { index, label: points[index]?.label ?? "", ratio: Math.exp(step), verdict: step > 0 ? "slower" : "faster" };
  });
  return { name, metric: metric.name, unit: metric.unit, points, changes };
}

function gapWarnings(files: readonly Side[]): Warning[] {
  const failed = files.flatMap(({ label, experiment }) =>
    experiment.series.filter(({ failure }) => failure !== null).map((series) => `${seriesName(series)} in ${label}`),
  );
  return failed.length > 0 ? [{ code: "failed", message: `Failed, and so left out: ${listSome(failed)}.` }] : [];
}
