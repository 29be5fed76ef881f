import { distinctAscending, getOrSet, groupBy } from "@diag/stats";
import { valueAt } from "../../model/column.ts";
import { callAt, type Frame, seqAt, stateAt } from "../../model/dump.ts";
import { type Group, type Job, operationAt, recordingFor } from "../../model/job.ts";
import { elementCount } from "../../model/operation.ts";
import type { CollectiveRow, Tables } from "../../model/tables-schema.ts";
import { findChannels } from "../job/channels.ts";
import { compareTransfer, compareVotes, type Mismatch, type Vote, votesAt } from "../states/mismatches.ts";
import { RollCall } from "../states/roll-call.ts";
import { inputWarnings } from "../verdict/warnings.ts";
import type { Selection } from "./selection.ts";

const MISMATCH_TYPES = {
  op_mismatch: "COLLECTIVE_TYPE_MISMATCH",
  size_mismatch: "SIZE_OR_SYNTAX_MISMATCH",
  dtype_mismatch: "COLLECTIVE_DTYPE_MISMATCH",
} as const;

/** The entries that belong together: a collective's, or a send's and its receive's. */
interface Match {
  readonly votes: readonly [Vote, ...Vote[]];
  readonly expected: readonly number[];
  readonly missing: readonly number[];
  readonly mismatches: readonly Mismatch[];
}

export async function buildTables(job: Job, selection: Selection, pace: () => Promise<void>): Promise<Tables> {
  const groups = job.groups.filter(({ name, desc }) => selection.hasGroup(name, desc));
  const ids = groupIds(groups);
  const rollCall = new RollCall(job);
  const matches: Match[] = [];
  for (const group of groups) {
    await pace();
    for (const match of [...matchCollectives(rollCall, group), ...matchTransfers(job, group)]) matches.push(match);
  }
  matches.sort((a, b) => recordId(a.votes[0]) - recordId(b.votes[0]));

  const stackIds = new Map<readonly Frame[], number>();
  const collectives: Tables["collectives"] = [];
  const ncclcalls: Tables["ncclcalls"] = [];
  for (const [id, match] of matches.entries()) {
    await pace();
    const row = toRow(match, id, ids.get(match.votes[0].lane.group) ?? "");
    collectives.push(row);
    for (const { lane, index, operation } of match.votes) {
      ncclcalls.push({
        id: ncclcalls.length,
        collective_id: row.pass_check ? id : null,
        group_id: row.group_id,
        global_rank: lane.rank,
        traceback_id: getOrSet(stackIds, callAt(lane.dump, index).frames, () => stackIds.size),
        collective_type: operation.name,
        sizes: operation.inputSizes,
      });
    }
  }
  const distinct = [...new Map(groups.map((group) => [ids.get(group) ?? "", group]))];
  return {
    schema: { name: "diag.flight.tables", version: 1 },
    groups: distinct.map(([id, { desc, members }]) => ({ id, desc, size: members.length })),
    memberships: distinct.flatMap(([id, { members }]) => members.map((rank) => ({ group_id: id, global_rank: rank }))),
    collectives,
    ncclcalls,
    warnings: inputWarnings(job),
  };
}

/** A group's name, with its first member where other groups have that name too. */
function groupIds(groups: readonly Group[]): Map<Group, string> {
  const ids = [...groupBy(groups, ({ name }) => name)].flatMap(([name, namesakes]) => {
    const isShared = new Set(namesakes.map(({ members }) => members[0])).size > 1;
    return namesakes.map((group) => [group, isShared ? `${name}@${group.members[0]}` : name] as const);
  });
  return new Map(ids);
}

function matchCollectives(rollCall: RollCall, group: Group): Match[] {
  const seqs = new Set<number>();
  for (const { dump, collectives } of group.lanes.values()) {
    for (const index of collectives) seqs.add(seqAt(dump, index));
  }
  return distinctAscending(seqs).flatMap((seq): Match[] => {
    const votes = votesAt(group, seq);
    const [first, ...rest] = votes;
    if (!first) return [];
    const missing = votes.length < group.members.length ? rollCall.census(group, seq).behind : [];
    return [
      {
        votes: [first, ...rest],
        expected: group.members,
        missing,
        mismatches: compareVotes(rollCall.job, group, seq, votes),
      },
    ];
  });
}

function matchTransfers(job: Job, group: Group): Match[] {
  return findChannels(job, group).flatMap(({ sender, receiver, shift, basis }) => {
    const expected = distinctAscending([sender.rank, receiver.rank]);
    const from = Math.min(0, -shift);
    const to = Math.max(sender.indexes.length, receiver.indexes.length - shift);
    return Array.from({ length: to - from }, (_, step) => from + step).flatMap((position): Match[] => {
      const ends = [
        { ...sender, position },
        { ...receiver, position: position + shift },
      ];
      const [first, second] = ends.flatMap(({ lane, indexes, position: at }) => {
        const index = indexes[at];
        return lane && index !== undefined ? [{ lane, index, operation: operationAt(lane, index) }] : [];
      });
      if (!first) return [];
      const isWaiting = first.lane.pending.has(first.index);
      const missing = ends
        .filter(
          ({ rank, indexes, position: at }) => at >= indexes.length && recordingFor(job, rank, group)?.dump.complete,
        )
        .map(({ rank }) => rank);
      const mismatches = second && (basis !== "guess" || isWaiting) ? compareTransfer(job, first, second) : [];
      return [{ votes: second ? [first, second] : [first], expected, missing: isWaiting ? missing : [], mismatches }];
    });
  });
}

function toRow({ votes, expected, missing, mismatches }: Match, id: number, groupId: string): CollectiveRow {
  const reference = mismatches.at(-1)?.sides[0]?.[0] ?? votes[0];
  const { lane, index, operation } = reference;
  const differing = mismatches.flatMap(({ cause, sides }) =>
    sides
      .slice(1)
      .flat()
      .map((vote): [Vote, NonNullable<CollectiveRow["type_of_mismatch"]>] => [vote, MISMATCH_TYPES[cause]]),
  );
  const unfinished = lane.group.onDevice ? votes.filter((vote) => vote.lane.pending.has(vote.index)) : [];
  if (differing.length === 0 && unfinished.length < votes.length) {
    for (const vote of unfinished) differing.push([vote, "COLLECTIVE_STATE_MISMATCH"]);
  }
  const [mismatch] = mismatches;
  const total = (side: "inputSizes" | "outputSizes"): number | null =>
    operation.exchanges ? votes.reduce((sum, vote) => sum + elementCount(vote.operation[side]), 0) : null;
  return {
    id,
    group_id: groupId,
    pass_check: !mismatch && differing.length + missing.length === 0,
    collective_seq_id: seqAt(lane.dump, index),
    p2p_seq_id: valueAt(lane.dump.columns.p2pSeq, index),
    pg_desc: `${lane.group.name}:${lane.group.desc}`,
    ...callFields(reference),
    expected_ranks: expected,
    input_numel: total("inputSizes"),
    output_numel: total("outputSizes"),
    missing_ranks: missing.length > 0 ? missing : null,
    mismatch_collectives:
      differing.length > 0
        ? Object.fromEntries(
            differing.map(([vote, type]) => [vote.lane.rank, { ...callFields(vote), type_of_mismatch: type }]),
          )
        : null,
    type_of_mismatch: mismatch ? MISMATCH_TYPES[mismatch.cause] : (differing[0]?.[1] ?? null),
  };
}

function recordId({ lane, index }: Vote): number {
  return valueAt(lane.dump.columns.recordId, index);
}

function callFields(vote: Vote): Omit<NonNullable<CollectiveRow["mismatch_collectives"]>[string], "type_of_mismatch"> {
  const { lane, index, operation } = vote;
  return {
    record_id: recordId(vote),
    collective_name: operation.name,
    input_sizes: operation.inputSizes,
    output_sizes: operation.outputSizes,
    collective_state: lane.group.onDevice && !lane.pending.has(index) ? "completed" : stateAt(lane.dump, index),
    collective_frames: callAt(lane.dump, index).frames,
  };
}
