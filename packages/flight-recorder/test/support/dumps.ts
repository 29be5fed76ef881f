import { fileURLToPath } from "node:url";

export const fixture = (name: string) => fileURLToPath(new URL(`../fixtures/${name}`, import.meta.url));

export const START_NS = 1_790_000_000_123_456_789n;

/** An entry's fields, where `group` is a name and `done: false` leaves it unfinished. */
export type EntrySpec = {
  op?: string;
  group?: string;
  seq?: number;
  size?: number;
  dtype?: string;
  done?: boolean;
} & Record<string, unknown>;

interface DumpSpec {
  backend?: string;
  /** Members by group name. A group's `pg_id` is its place in this table. */
  groups: Record<string, number[]>;
  /** The last enqueued and completed numbers by `pg_id`. Default: what the entries show. */
  status?: Record<number, [number, number]>;
}

/** A dump as the object that PyTorch pickles. Entries count their group's collectives up unless told otherwise. */
export function makeDump({ backend = "nccl", groups, status }: DumpSpec, specs: EntrySpec[]) {
  const names = Object.keys(groups);
  const descOf = (name: string) => (name === "0" ? "default_pg" : "undefined");
  const progress: Record<number, [number, number]> = {};
  const entries = specs.map(
    ({ op = "all_reduce", group = "0", seq, size = 8, dtype = "Float", done = true, ...fields }, index) => {
      const pgId = names.indexOf(group);
      const [issued, completed] = progress[pgId] ?? [0, -1];
      const isP2p = /^(send|recv|coalesced)/.test(op);
      const number = seq ?? (isP2p ? issued : issued + 1);
      progress[pgId] = [number, done ? number : completed];
      return {
        record_id: index,
        pg_id: pgId,
        process_group: [group, descOf(group)],
        collective_seq_id: number,
        p2p_seq_id: 0,
        op_id: number,
        profiling_name: `${backend}:${op}`,
        time_created_ns: START_NS + BigInt(index) * 1_000_000n,
        input_sizes: [[size]],
        input_dtypes: [dtype],
        output_sizes: [[size]],
        output_dtypes: [dtype],
        state: done && backend !== "gloo" ? "completed" : "scheduled",
        retired: done,
        timeout_ms: 600_000,
        is_p2p: isP2p,
        ...fields,
      };
    },
  );
  const config = backend === "gloo" ? { "": [...Object.values(groups).at(-1).keys()] } : groups;
  return {
    version: "2.10",
    pg_config: Object.fromEntries(
      Object.entries(config).map(([name, ranks]) => [name, { name, desc: descOf(name), ranks: JSON.stringify(ranks) }]),
    ),
    pg_status: Object.fromEntries(
      Object.entries(status ?? progress).map(([pgId, [enqueued, completed]]) => [
        pgId,
        { last_enqueued_collective: enqueued, last_completed_collective: completed },
      ]),
    ),
    entries,
  };
}

export const range = (length: number) => Array.from({ length }, (_, index) => index);

/** `count` finished collectives in the default group. */
export const finished = (count: number): EntrySpec[] => range(count).map(() => ({}));

/** In-memory dumps of a job whose ranks all share `groups`, by default just the world. */
export function makeJob(entries: (EntrySpec[] | undefined)[], spec: Partial<DumpSpec> = {}) {
  const groups = spec.groups ?? { 0: range(entries.length) };
  return entries.flatMap((own, rank) => (own ? [{ rank, data: makeDump({ ...spec, groups }, own) }] : []));
}

/** A job in which `culprit` never issues the third collective. */
export function stragglerJob(worldSize: number, culprit: number, spec: Partial<DumpSpec> = {}) {
  return makeJob(
    range(worldSize).map((rank) => [...finished(2), ...(rank === culprit ? [] : [{ done: false }])]),
    spec,
  );
}
