import type { Analysis } from "../../model/analysis-schema.ts";
import { valueAt } from "../../model/column.ts";
import { callAt, createdAtMs, seqAt } from "../../model/dump.ts";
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
    const { lanes = [] } = ranks[rank] ?? {};
    const head = situation.states[rank]?.heads[0]?.entry;
    const entries = lanes.flatMap((lane) => {
      const { dump, collectives, transfers, pending, group } = lane;
      // What was enqueued behind the operation that blocks never ran.
      const upToHead = (index: number): boolean => dump !== head?.dump || index <= head.index;
      const indexes = [
        ...collectives.filter(upToHead).slice(-OPERATIONS_PER_ROW),
        ...transfers.filter(upToHead).slice(-OPERATIONS_PER_ROW),
      ];
      return indexes.map((index) => {
        const { name, verb, role } = callAt(dump, index).operation;
        const startMs = createdAtMs(dump, index);
        const afterNs = valueAt(dump.columns.completedAfterNs, index);
        const isHead = dump === head?.dump && index === head.index;
        return {
          label: role === "collective" ? `${verb} #${seqAt(dump, index)}` : name,
          group: group.desc === "" || group.desc === "undefined" ? group.name : group.desc,
          startMs,
          endMs: afterNs < 0 ? null : startMs + afterNs / 1e6,
          finished: !pending.has(index) && !isHead,
        };
      });
    });
    return { rank, operations: entries.sort((a, b) => a.startMs - b.startMs).slice(-OPERATIONS_PER_ROW) };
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
