import { Pair } from "../support/encode-dump.ts";
import type { Issued, RankRun } from "./execute.ts";
import type { Plan, Scenario, SimGroup } from "./scenario.ts";

const START_NS = 1_790_000_000_000_000_000n;

/** What the flight recorder of one rank holds at the end, and the operations whose entries are in it. */
export function recordRank(
  scenario: Scenario,
  plan: Plan,
  { rank, issued }: RankRun,
): { dump: object; kept: Set<Issued> } {
  const isNccl = scenario.backend === "nccl";
  const hooked = !isNccl && scenario.hooked;
  const own = plan.groups.filter(({ members }) => members.includes(rank));
  const counters = new Map<SimGroup, { collective: number; p2p: number; op: number }>();
  const status = {};
  const records = [];

  for (const operation of issued) {
    const { group, verb, size, dtype, peer, done } = operation;
    const count = counters.get(group) ?? counters.set(group, { collective: 0, p2p: 0, op: 0 }).get(group);
    const isP2p = peer !== undefined;
    count[isP2p ? "p2p" : "collective"]++;
    count.op++;
    const pgId = own.indexOf(group);
    const record = (name: string, finished: boolean, extra = {}) => {
      const tensors = verb === "barrier" ? [] : [[size]];
      const createdNs = START_NS + BigInt(records.length) * 1_000_000n + BigInt(rank) * 7_000_000_000n;
      const entry = {
        record_id: records.length,
        pg_id: pgId,
        process_group: new Pair(group.name, group.desc),
        collective_seq_id: count.collective,
        p2p_seq_id: name.startsWith("gloo") ? 0 : count.p2p,
        op_id: count.op,
        profiling_name: name,
        time_created_ns: createdNs,
        input_sizes: tensors,
        input_dtypes: tensors.map(() => dtype),
        output_sizes: verb === "all_gather" ? [[group.members.length, size]] : tensors,
        output_dtypes: tensors.map(() => dtype),
        state: isNccl && finished ? "completed" : "scheduled",
        time_discovered_completed_ns: isNccl && finished ? createdNs + 500_000n : null,
        retired: finished,
        timeout_ms: 600_000,
        is_p2p: isP2p,
        ...extra,
      };
      records.push({ entry, operation: name.startsWith("c10d") ? undefined : operation });
    };

    const retired = done || (!isNccl && scenario.timedOut);
    if (hooked && group.name === "0") record(`c10d:${verb.replace("_", "")}`, true, { output_sizes: [] });
    if (!isP2p) record(`${scenario.backend}:${verb}`, retired);
    else if (isNccl) {
      const name = `nccl:${verb} ${group.members.indexOf(rank)}${verb === "send" ? "->" : "<-"}${group.members.indexOf(peer)}`;
      record(name, done && !scenario.batchesTransfers);
      if (scenario.batchesTransfers)
        record("nccl:coalesced", done, { input_sizes: [], output_sizes: [], input_dtypes: [], output_dtypes: [] });
    } else continue;
    const number = isNccl ? count[isP2p ? "p2p" : "collective"] : count.op;
    const completed = retired ? number : (status[pgId]?.last_completed_collective ?? -1);
    status[pgId] = {
      last_enqueued_collective: number,
      last_started_collective: -1,
      last_completed_collective: completed,
    };
  }

  const inRing = records
    .slice(-scenario.ring)
    .filter(({ entry }) => !(scenario.onlyActive && entry.state === "completed"));
  const row = ({ name, desc, members }: SimGroup) => [name, { name, desc, ranks: `[${members.join(", ")}]` }];
  const glooRow = row({ name: "", desc: "", members: [...own.at(-1).members.keys()] });
  const config = isNccl
    ? own.filter((group) => counters.has(group)).map(row)
    : [glooRow, ...(hooked ? [row(own[0])] : [])];
  return {
    dump: {
      version: "2.10",
      pg_config: Object.fromEntries(config),
      comm_lib_version: isNccl ? "2.27.3" : "",
      pg_status: status,
      entries: inRing.map(({ entry }) => entry),
    },
    kept: new Set(inRing.map(({ operation }) => operation)),
  };
}
