import { groupBy } from "@diag/stats";
import { addCounts, totalOf } from "../../model/counts.ts";
import type { MergedKey, MergedStep, RankEntry } from "../../model/merged-step.ts";
import { type Entry, type Plain, renamed } from "../../model/record.ts";
import type { StepLocation } from "../../model/run-layout.ts";
import { inRows } from "../../model/slots.ts";
import type { StepRecords } from "../../model/step-records.ts";

// A world size is only a writer's word, and must not size a list.
export const MAX_WORLD_SIZE = 2 ** 17;

/** Joins the ranks' records of one step. The order in which they were written or read makes no difference. */
export function mergeStep({ phase, step }: StepLocation, { records, warnings }: StepRecords): MergedStep {
  const ordered = records.toSorted(
    (a, b) =>
      a.record.rank - b.record.rank ||
      a.record.writtenAtMs - b.record.writtenAtMs ||
      (a.folder + a.stem < b.folder + b.stem ? -1 : 1),
  );
  const allEntries = ordered.flatMap(({ folder, record }) =>
    joinPictures(record.entries).map((entry) => ({
      ...entry,
      rank: record.rank,
      savedAtMs: record.writtenAtMs,
      items: entry.items.map((item) => renamed(item, (file) => `${folder}/${file}`)),
    })),
  );
  const byKey = groupBy(allEntries, ({ key }) => key);
  const ranks = [...new Set(ordered.map(({ record }) => record.rank))];
  const worldSize = Math.min(
    MAX_WORLD_SIZE,
    ordered.reduce((most, { record }) => Math.max(most, record.worldSize ?? 0), 0),
  );
  const allRanks = [...new Set([...new Array(worldSize).keys(), ...ranks])];

  const keys = [...byKey].map(([key, saved]): MergedKey => {
    const entries = saved.map((entry, index) => ({ ...entry, superseded: saved[index + 1]?.rank === entry.rank }));
    const current = entries.filter(({ superseded }) => !superseded);
    const present = new Set(current.map(({ rank }) => rank));
    const totals = addCounts(current.flatMap((entry) => entry.totals ?? []));
    const total = totalOf(totals);
    const link = `index.html#${new URLSearchParams({ phase, step: String(step), search: key })}`;
    return {
      key,
      entries,
      missingRanks: allRanks.filter((rank) => !present.has(rank)),
      logValue: logValueOf(current, allRanks.length === 1, link),
      categories: totals.map(([category, count]) => ({ category, count, share: count / total })),
    };
  });
  return {
    ...{ phase, step, ranks, worldSize },
    dropped: ordered.reduce((total, { record }) => total + record.dropped, 0),
    savedAtMs: [...new Map(ordered.map(({ record }) => [record.rank, record.writtenAtMs])).values()],
    leftOut: ordered.flatMap(({ record }) => record.leftOut ?? []),
    keys: keys.sort((a, b) => (a.key < b.key ? -1 : 1)),
    warnings: warnings.toSorted((a, b) => (a.message < b.message ? -1 : 1)),
  };
}

/** A loop that logs each sample under one TensorBoard tag has written a batch, not one picture several times. */
function joinPictures(entries: readonly Entry[]): Entry[] {
  return [...groupBy(entries, ({ key }) => key).values()].flatMap((same) => {
    const [first] = same;
    const areFiles = same.every(({ value, counts }) => value === undefined && counts === undefined);
    return first && areFiles ? { ...first, items: same.flatMap(({ items }) => items) } : same;
  });
}

/** SCEPTER's log value. Over several ranks, plain lists are joined, and other plain values get one place for each rank. */
function logValueOf(entries: readonly RankEntry[], isOneProcess: boolean, link: string): Plain {
  const values = entries.map(({ value }) => value ?? null);
  const plain = isOneProcess ? (values[0] ?? null) : values.every(Array.isArray) ? values.flat() : values;
  const items = entries.flatMap((entry) => entry.items);
  if (items.length === 0) return plain;

  const hasGallery = entries.some(({ gallery }) => gallery);
  const areLoneFiles = entries.every((entry) => entry.items.length === 1 && entry.items[0]?.path.length === 0);
  const files = items.map(({ file }) => file);
  if (areLoneFiles && isOneProcess && !hasGallery) return String(files[0]);
  const isFlat = areLoneFiles || items.every(({ type }) => type === "array");
  return {
    ori_file: isFlat
      ? files
      : entries.flatMap((entry) => inRows(entry.items).map((row) => row.map(({ file }) => file))),
    ...(hasGallery && { html: link }),
    ...(entries.some(({ value }) => value !== undefined) && { value: plain }),
  };
}
