// `pg_status` remembers groups whose entries are gone, but is keyed by `pg_id`, which is local to a rank and is
// tied to a name only by a surviving entry of that same rank.
import { compareNames } from "../../model/compare-names.ts";
import type { GroupStatus } from "../../model/dump.ts";
import { type Group, type Job, type Recording, recordingFor } from "../../model/job.ts";

/** The row of `group` in a rank's `pg_status`, where the dump says which it is. */
export function statusOf(job: Job, rank: number, group: Group): GroupStatus | undefined {
  const lane = group.lanes.get(rank);
  if (lane) return lane.status;
  const recording = recordingFor(job, rank, group);
  return group.isDefault && recording && !namedIds(job, rank, recording).has(0)
    ? recording.dump.statuses?.get(0)
    : undefined;
}

/** The rows, by `pg_id`, that no entry of the rank ties to a group. */
export function unnamedRows(job: Job, rank: number, recording: Recording): Map<number, GroupStatus> {
  const named = namedIds(job, rank, recording);
  return new Map([...(recording.dump.statuses ?? [])].filter(([pgId]) => pgId !== 0 && !named.has(pgId)));
}

/** Whether each group in the rank's `pg_config` has a row, `group` among them. */
export function surelyHasRow({ dump }: Recording, group: Group): boolean {
  return dump.statuses?.size === dump.configs.length && dump.configs.some(({ name }) => name === group.name);
}

/**
 * PyTorch counts both group names and `pg_id`s up as groups are made, so the two tables run in the same order.
 * That is not promised, so it is used only where every surviving entry of the job agrees, and only to break ties.
 */
export function rowsInCreationOrder(job: Job): (recording: Recording, group: Group) => GroupStatus | undefined {
  let holds: boolean | undefined;
  return (recording, group) => {
    holds ??= job.ranks.every(({ rank, lanes }) =>
      lanes.every((lane) => {
        const own = recordingFor(job, rank, lane.group);
        return !own || (idByCreationOrder(own, lane.group) ?? lane.pgId) === lane.pgId;
      }),
    );
    const pgId = holds ? idByCreationOrder(recording, group) : undefined;
    return pgId === undefined ? undefined : recording.dump.statuses?.get(pgId);
  };
}

function idByCreationOrder(recording: Recording, group: Group): number | undefined {
  const { configs, statuses } = recording.dump;
  if (!surelyHasRow(recording, group) || !configs.every(({ name }) => /^\d{1,9}$/.test(name))) return undefined;
  const position = configs.filter(({ name }) => compareNames(name, group.name) < 0).length;
  return [...(statuses?.keys() ?? [])].sort((a, b) => a - b)[position];
}

function namedIds(job: Job, rank: number, { dump }: Recording): Set<number> {
  return new Set(job.ranks[rank]?.lanes.filter((lane) => lane.dump === dump).map(({ pgId }) => pgId));
}
