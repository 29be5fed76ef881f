import { at } from "@diag/stats";
import type { Curve, ScalarPoint } from "../../model/viewer-data.ts";
import type { Series } from "../series/series.ts";
import { Groups } from "./groups.ts";

const MAX_NAMED_RANKS = 8;

/** One number over some saves in a row, on all ranks. All but `nonFinite` is of the finite values. */
interface Span {
  readonly step: number;
  lastStep: number;
  count: number;
  mean: number;
  low: number;
  lowStep: number;
  lowRank: number;
  high: number;
  highStep: number;
  highRank: number;
  nonFinite: ScalarPoint[9];
}

/** Gathers one number's curve. Thinning keeps each span's least and greatest with its step and rank, so it hides no spike. */
export class CurveBuilder {
  readonly #series: Series;
  readonly #spans = new Groups(joinSpans);
  #ranksDiffer = false;

  constructor(series: Series) {
    this.#series = series;
  }

  seeStep(): void {
    const span = spanOf(this.#series);
    this.#ranksDiffer ||= span.low < span.high;
    this.#spans.add(span);
  }

  /** Its points are made when they are read: a page looks at few of a run's thousands of numbers. */
  curve(): Curve {
    const [{ column, mostRanks }, spans] = [this.#series, this.#spans.all];
    return {
      ...{ key: column.key, name: column.name, layer: column.layer },
      ...{ ranks: mostRanks, ranksDiffer: this.#ranksDiffer },
      get points() {
        return spans.map(pointOf);
      },
    };
  }
}

function spanOf(series: Series): Span {
  const { step, size, ranks, values } = series;
  const span: Span = {
    step,
    lastStep: step,
    count: 0,
    mean: 0,
    low: Infinity,
    lowStep: step,
    lowRank: 0,
    high: -Infinity,
    highStep: step,
    highRank: 0,
    nonFinite: series.isFinite ? undefined : nonFiniteOf(series),
  };
  for (let index = 0; index < size; index++) {
    const value = at(values, index);
    if (!Number.isFinite(value)) continue;
    span.mean += (value - span.mean) / ++span.count;
    if (value < span.low) [span.low, span.lowRank] = [value, at(ranks, index)];
    if (value > span.high) [span.high, span.highRank] = [value, at(ranks, index)];
  }
  return span;
}

function nonFiniteOf(series: Series): ScalarPoint[9] {
  const ranks = series.ranksWhere((value) => !Number.isFinite(value));
  return { step: series.step, count: ranks.length, ranks: ranks.slice(0, MAX_NAMED_RANKS) };
}

function joinSpans(earlier: Span, later: Span): Span {
  earlier.lastStep = later.lastStep;
  earlier.nonFinite ??= later.nonFinite;
  earlier.count += later.count;
  if (later.count > 0) earlier.mean += ((later.mean - earlier.mean) * later.count) / earlier.count;
  if (later.low < earlier.low) {
    earlier.low = later.low;
    earlier.lowStep = later.lowStep;
    earlier.lowRank = later.lowRank;
  }
  if (later.high > earlier.high) {
    earlier.high = later.high;
    earlier.highStep = later.highStep;
    earlier.highRank = later.highRank;
  }
  return earlier;
}

function pointOf(span: Span): ScalarPoint {
  const { step, lastStep, count, mean, low, lowStep, lowRank, high, highStep, highRank, nonFinite } = span;
  const values = count > 0 ? ([mean, low, high] as const) : ([null, null, null] as const);
  const point = [step, ...values, lastStep, lowStep, lowRank, highStep, highRank] as const;
  return nonFinite ? [...point, nonFinite] : point;
}
