import { getOrSet } from "@diag/stats";
import { type Column, valueAt } from "../../model/column.ts";
import {
  callAt,
  createdAtNs,
  type Dump,
  Flag,
  type Frame,
  hasFlag,
  NOT_RECORDED,
  seqAt,
  stateAt,
} from "../../model/dump.ts";
import type { Job } from "../../model/job.ts";
import type { EntryList, EntryRow } from "../../model/tables-schema.ts";
import { inputWarnings } from "../verdict/warnings.ts";
import type { Selection } from "./selection.ts";

export async function buildEntryList(job: Job, selection: Selection, pace: () => Promise<void>): Promise<EntryList> {
  const stackIds = new Map<readonly Frame[], number>();
  const ranks: EntryList["ranks"] = [];
  for (const { rank, recordings } of job.ranks) {
    if (!selection.hasRank(rank) || recordings.length === 0) continue;
    await pace();
    const entries: EntryRow[] = [];
    for (const { dump } of recordings) {
      for (let index = 0; index < dump.length; index++) {
        const { groupName, groupDesc, frames } = callAt(dump, index);
        if (selection.hasGroup(groupName, groupDesc))
          entries.push(
            toRow(
              dump,
              index,
              getOrSet(stackIds, frames, () => stackIds.size),
            ),
          );
      }
    }
    ranks.push({ rank, entries });
  }
  return {
    schema: { name: "diag.flight.entries", version: 1 },
    ranks,
    stacks: [...stackIds.keys()],
    warnings: inputWarnings(job),
  };
}

function toRow(dump: Dump, index: number, stackId: number): EntryRow {
  const { groupName, groupDesc, operation, threadId, threadName } = callAt(dump, index);
  const { columns } = dump;
  const createdNs = createdAtNs(dump, index);
  const optional = (column: Column): number | null =>
    valueAt(column, index) === NOT_RECORDED ? null : valueAt(column, index);
  const timeAfter = (column: Column): string | null =>
    optional(column) === null ? null : String(createdNs + BigInt(valueAt(column, index)));
  return {
    record_id: valueAt(columns.recordId, index),
    pg_id: optional(columns.pgId),
    process_group: [groupName, groupDesc],
    collective_seq_id: seqAt(dump, index),
    p2p_seq_id: valueAt(columns.p2pSeq, index),
    op_id: optional(columns.opId),
    profiling_name: operation.name,
    input_sizes: operation.inputSizes,
    output_sizes: operation.outputSizes,
    input_dtypes: operation.inputDtypes,
    output_dtypes: operation.outputDtypes,
    state: stateAt(dump, index),
    retired: hasFlag(dump, index, Flag.Retired),
    is_p2p: operation.isP2p,
    time_created_ns: String(createdNs),
    time_discovered_started_ns: timeAfter(columns.startedAfterNs),
    time_discovered_completed_ns: timeAfter(columns.completedAfterNs),
    duration_ms: optional(columns.durationMs),
    timeout_ms: optional(columns.timeoutMs),
    thread_id: threadId,
    thread_name: threadName,
    stack_id: stackId,
  };
}
