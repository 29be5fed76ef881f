import { at } from "@diag/stats";
import type { Analysis } from "../../model/analysis-schema.ts";
import { valueAt } from "../../model/column.ts";
import { callAt, createdAtMs, type EntryRef, seqAt } from "../../model/dump.ts";
import type { Lane, Rank } from "../../model/job.ts";
import type { Situation } from "../waits/collective-waits.ts";
import type { Verdict } from "./verdict.ts";

// As much as one picture can show with legible labels.
const MAX_ROWS = 16;
const MAX_ROWS_PER_LIST = 4;
const OPERATIONS_PER_ROW = 16;

/** The last operations of a few ranks from each of `rankLists`, the most telling list first. */
export function buildTimeline({ situation }: Verdict, rankLists: readonly (readonly number[])[]): Analysis["timeline"] {
  const { ranks } = situation.rollCall.job;
  const hasEntries = (rank: number): boolean => (ranks[rank]?.lanes.length ?? 0) > 0;
  const wanted = new Set(rankLists.flatMap((list) => list.filter(hasEntries).slice(0, MAX_ROWS_PER_LIST)));
  for (let rank = 0; rank < ranks.length && wanted.size < MAX_ROWS; rank++) if (hasEntries(rank)) wanted.add(rank);

  const rows = [...wanted].slice(0, MAX_ROWS).map((rank) => {
    const operations = lastOperations(situation, at(ranks, rank), OPERATIONS_PER_ROW).map(({ entry, ...rest }) => rest);
    return { rank, operations };
  });

  const originMs = Math.min(...rows.flatMap(({ operations }) => operations.map(({ startMs }) => startMs)));
  const sinceOrigin = (timeMs: number): number => Number((timeMs - originMs).toFixed(2));
  return rows.map(({ rank, operations }) => ({
    rank,
    operations: operations.map((operation) => ({
      ...operation,
      startMs: sinceOrigin(operation.startMs),
      endMs: operation.endMs === null ? null : sinceOrigin(operation.endMs),
    })),
  }));
}

type Recent = Analysis["timeline"][number]["operations"][number] & { entry: EntryRef };

/** Up to the one that blocks, since what was enqueued behind that never ran. Times are by the rank's clock. */
export function lastOperations({ states }: Situation, { rank, lanes }: Rank, most: number): Recent[] {
  const head = states[rank]?.heads[0]?.entry;
  const entries = lanes.flatMap((lane) => {
    const { dump, collectives, transfers } = lane;
    const lastOf = (indexes: Lane["collectives"] | Lane["transfers"]): number[] => {
      const end = indexes.findLastIndex((index) => dump !== head?.dump || index <= head.index) + 1;
      return Array.from(indexes.slice(Math.max(0, end - most), end));
    };
    return [...lastOf(collectives), ...lastOf(transfers)].map((index) => ({
      lane,
      index,
      startMs: createdAtMs(dump, index),
    }));
  });
  return entries
    .sort((a, b) => a.startMs - b.startMs)
    .slice(-most)
    .map(({ lane: { dump, group, pending }, index, startMs }) => {
      const { name, verb, role } = callAt(dump, index).operation;
      const afterNs = valueAt(dump.columns.completedAfterNs, index);
      return {
        label: role === "collective" ? `${verb} #${seqAt(dump, index)}` : name,
        group: group.desc === "" || group.desc === "undefined" ? group.name : group.desc,
        startMs,
        endMs: afterNs < 0 ? null : startMs + afterNs / 1e6,
        finished: !pending.has(index) && !(dump === head?.dump && index === head.index),
        entry: { dump, index },
      };
    });
}
