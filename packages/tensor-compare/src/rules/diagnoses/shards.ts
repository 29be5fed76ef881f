import { at, distinctAscending, minBy } from "@diag/stats";
import { formatRanges } from "@diag/terminal";
import { placeOn, rankOn } from "../../analyse/align/parallel-plan.ts";
import type { ShardedAxis } from "../../analyse/align/unshard.ts";
import {
  errorBetween,
  readSample,
  SAMPLE_GAIN,
  type Subject,
  sampleError,
  windowAround,
} from "../../analyse/faults/subject.ts";
import { relativeError } from "../../analyse/numerics/measure.ts";
import { errorsByRegion, RegionError } from "../../analyse/numerics/shard-errors.ts";
import type { Candidate } from "../../model/diagnosis.ts";
import { indexes, sameNumbers, sumOf } from "../../model/number-lists.ts";
import { SIDES, type SideName } from "../../model/pair.ts";
import { type Leaf, leavesOf, replaceLeaves, type View } from "../../model/view.ts";
import type { Work } from "../../model/work.ts";

// Few, so that the window stays within one shard.
const SAMPLE_VALUES = 64;
// Matching them takes time quadratic in their number.
const MAX_MOVED_RANKS = 32;
// Large tensors are sampled first. The step is a prime, so that it keeps to no one rank.
const SURVEY = { fromValues: 2 ** 21, every: 7 };
// Faults are sought in the target, so the baseline's shard is blamed first only if this share of it is wrong.
const MOSTLY_WRONG = 0.6;
// Of the worst shard's error; below it, a shard is not one of those that were swapped.
const SWAPPED_SHARE = 0.01;

interface ShardCandidates {
  readonly swapped: Candidate[];
  readonly bad: Candidate[];
  /** Errors that one of the baseline's shards may only happen to hold. */
  readonly lastResort: Candidate[];
}

// Two rows of the table share one survey.
const surveyed = new WeakMap<Subject, ShardCandidates>();

/** `shards_swapped`: any reordering of up to 32 shards. `bad_shard`: most of one shard is wrong. */
export function* wholeShards(subject: Subject): Work<Candidate[]> {
  const { swapped, bad } = yield* candidatesOf(subject);
  return [...swapped, ...bad];
}

/** `bad_shard`: the error lies within one of the baseline's shards, and leaves most of it right. */
export function* partOfBaselineShard(subject: Subject): Work<Candidate[]> {
  return (yield* candidatesOf(subject)).lastResort;
}

function* candidatesOf(subject: Subject): Work<ShardCandidates> {
  const known = surveyed.get(subject);
  if (known) return known;
  const found: ShardCandidates = { swapped: [], bad: [], lastResort: [] };
  for (const side of SIDES.toReversed()) yield* shardCandidates(subject, side, found);
  surveyed.set(subject, found);
  return found;
}

/** Faults of the shards that one side concatenates. */
function* shardCandidates(subject: Subject, side: SideName, found: ShardCandidates): Work<void> {
  const { aligned, measured } = subject;
  if (aligned.unsharded[side].shardedAxes.every(({ partial }) => partial)) return;
  // A sample that shows several shards of every axis to be wrong is enough to look for a swap, and rules out the rest.
  const sampled = measured.count > SURVEY.fromValues ? yield* surveyShards(subject, side, SURVEY.every) : undefined;
  const isWidespread = ({ regions }: Survey): boolean =>
    regions.every(({ live }) => live > 0) &&
    regions.filter(({ squaredDiff, energy }) => 2 * squaredDiff > measured.relDiff * energy).length > 1;
  const surveys = sampled?.every(isWidespread) ? sampled : yield* surveyShards(subject, side, 1);

  for (const { regions, ...sharding } of surveys) {
    const worst = minBy(regions, ({ squaredDiff }) => -squaredDiff);
    if (!worst) continue;
    const moved = indexes(regions.length).filter(
      (rank) => at(regions, rank).squaredDiff > SWAPPED_SHARE * worst.squaredDiff,
    );
    if (moved.length >= 2 && moved.length <= MAX_MOVED_RANKS)
      found.swapped.push(...(yield* swapCandidates(subject, side, sharding, moved, regions)));
    const rest = regions.filter((region) => region !== worst);
    const restEnergy = sumOf(rest.map(({ energy }) => energy));
    if (restEnergy === 0 || surveys === sampled) continue;
    const errorAfter = relativeError(sumOf(rest.map(({ squaredDiff }) => squaredDiff)), restEnergy);
    const axisRank = regions.indexOf(worst);
    const description = `only the ${side}'s shard on ${sharding.axis} rank ${axisRank} is wrong`;
    const list = side === "target" || worst.wrong >= MOSTLY_WRONG * worst.live ? found.bad : found.lastResort;
    list.push(badShard(subject, side, sharding.axis, axisRank, { description, errorAfter }));
  }
}

type Survey = ShardedAxis & { readonly regions: readonly RegionError[] };

/** The error at each rank of each concatenated axis. */
function* surveyShards({ aligned, x, y, measured }: Subject, side: SideName, every: number): Work<Survey[]> {
  const { shardedAxes } = aligned.unsharded[side];
  const surveys = shardedAxes
    .filter(({ partial }) => !partial)
    .map((axis) => ({ ...axis, regions: indexes(axis.size).map(() => new RegionError()) }));
  // The addends of a sum fill the same places, so one stands for all.
  const isFirstAddend = ({ origin }: Leaf): boolean =>
    shardedAxes.every(({ axis, partial }) => !partial || rankOn(axis, origin) === 0);
  const regionsOf = (leaf: Leaf): RegionError[] =>
    isFirstAddend(leaf) ? surveys.flatMap(({ axis, regions }) => regions[rankOn(axis, leaf.origin)] ?? []) : [];
  yield* errorsByRegion(x, y, aligned.views[side], regionsOf, { tolerance: measured.relDiff / 20, every });
  return surveys;
}

export function badShard(
  { aligned, measured }: Subject,
  side: SideName,
  axis: string,
  axisRank: number,
  fields: { description: string; errorAfter: number; factor?: number },
): Candidate {
  const origins = leavesOf(aligned.views[side]).map(({ origin }) => origin);
  const ranks = distinctAscending(
    origins.filter((origin) => rankOn(axis, origin) === axisRank).map(({ rank }) => rank),
  );
  return { diagnosis: { kind: "bad_shard", side, axis, axisRank, ranks, errorBefore: measured.relDiff, ...fields } };
}

/** For each wrong place, finds the rank whose data belongs there, and tries that order. */
function* swapCandidates(
  subject: Subject,
  side: SideName,
  { axis }: ShardedAxis,
  moved: number[],
  regions: readonly RegionError[],
): Work<Candidate[]> {
  const { aligned, measured } = subject;
  const [view, other] = side === "target" ? [subject.y, subject.x] : [subject.x, subject.y];
  const otherAxes = aligned.unsharded[side].shardedAxes.map((sharded) => sharded.axis).filter((name) => name !== axis);
  const keyOf = ({ origin }: Leaf, rank: number): string => `${origin.step} ${placeOn(otherAxes, origin)} ${rank}`;
  const leaves = new Map(leavesOf(view).map((leaf) => [keyOf(leaf, rankOn(axis, leaf.origin)), leaf]));
  const rearranged = (sourceOf: (rank: number) => number): View =>
    replaceLeaves(view, (leaf) => {
      const source = leaves.get(keyOf(leaf, sourceOf(rankOn(axis, leaf.origin))));
      return source && sameNumbers(source.shape, leaf.shape) ? source : leaf;
    });

  const foundOn: number[] = [];
  for (const rank of moved) {
    const { start, length } = windowAround(at(regions, rank).worstIndex, SAMPLE_VALUES, measured.count);
    const wanted = readSample(other, start, length);
    const errorWith = (source: number): number =>
      sampleError(
        wanted,
        readSample(
          rearranged((own) => (own === rank ? source : own)),
          start,
          length,
        ),
      );
    foundOn.push(
      minBy(
        moved.filter((source) => source !== rank && !foundOn.includes(source)),
        errorWith,
      ) ?? rank,
    );
    yield;
  }
  const undone = rearranged((rank) => foundOn[moved.indexOf(rank)] ?? rank);
  const { start, length } = windowAround(measured.maxAt?.index ?? 0, SAMPLE_VALUES, measured.count);
  const errorOf = (tried: View): number =>
    sampleError(readSample(other, start, length), readSample(tried, start, length));
  if (errorOf(undone) * SAMPLE_GAIN > errorOf(view)) return [];
  const description = `the ${side}'s shards on ${axis} ranks ${formatRanges(moved)} ${moved.length === 2 ? "are swapped" : `belong in the order ${foundOn.join(", ")}`}`;
  const errorAfter = yield* errorBetween(other, undone);
  return [
    {
      diagnosis: {
        kind: "shards_swapped",
        side,
        axis,
        axisRanks: moved,
        foundOn,
        description,
        errorBefore: measured.relDiff,
        errorAfter,
      },
    },
  ];
}
