import type { Warning } from "@diag/calls";
import { DiagError } from "@diag/calls";
import { distinctAscending, getOrSet, groupBy } from "@diag/stats";
import { listSome } from "@diag/terminal";
import { compareNames } from "../../model/compare-names.ts";
import type { Call } from "../../model/dump.ts";
import type { Evidence } from "../../model/evidence.ts";
import type { Group, Job, Lane, Rank, Recording } from "../../model/job.ts";
import { HOOK_BACKEND, runsOnDevice } from "../../model/operation.ts";
import { splitIntoLanes } from "./lanes.ts";
import { type DeclaredGroup, isDefaultGroup, Memberships } from "./memberships.ts";
import { chooseRecordings, countingFromOne } from "./recordings.ts";
import { ranksOf, separateRuns } from "./runs.ts";

type GroupDraft = { -readonly [Field in keyof Group]: Group[Field] } & { lanes: Map<number, Lane> };

/** Puts the ranks' dumps side by side, group by group. `pace` is awaited between ranks. */
export async function buildJob(gathered: Evidence, pace: () => Promise<void>): Promise<Job> {
  // A running job has answered for itself.
  const runs = gathered.sighting ? undefined : await separateRuns(gathered, pace);
  const evidence = { ...gathered, dumps: countingFromOne(runs?.current ?? gathered.dumps) };
  const earlier = runs?.earlier.flatMap(({ dumps }) => dumps) ?? [];
  const earlierRanks = new Set(ranksOf(earlier));
  const memberships = new Memberships(evidence);
  const { sighting, testimony } = evidence;
  const isWorldKnown = evidence.worldSize !== undefined || memberships.listsWorld;
  const { worldSize = Math.max(memberships.leastWorldSize, isWorldKnown ? 0 : (testimony?.leastWorldSize ?? 0)) } =
    evidence;
  const highest = [...(testimony?.accounts.keys() ?? [])].at(-1) ?? -1;
  if (highest >= worldSize)
    throw new DiagError("invalid_option", `the world size is given as ${worldSize}, but the logs show rank ${highest}`);
  if (worldSize < memberships.leastWorldSize) {
    const found = `the dumps show at least ${memberships.leastWorldSize} ranks`;
    throw new DiagError("invalid_option", `the world size is given as ${worldSize}, but ${found}`);
  }
  const dumpsByRank = groupBy(evidence.dumps, ({ rank }) => rank);
  const groups = new GroupTable(memberships, worldSize, evidence.replicaSize);
  const keep = laneFilter(evidence);
  const superseded: Recording[] = [];
  const ranks: Rank[] = [];
  for (let rank = 0; rank < worldSize; rank++) {
    await pace();
    const chosen = chooseRecordings(dumpsByRank.get(rank) ?? []);
    superseded.push(...chosen.superseded);
    const lanes = chosen.kept
      .flatMap((recording) => splitIntoLanes(recording, keep))
      .map(({ call, entries }) => {
        const group = groups.of(rank, call);
        const lane = { ...entries, rank, group };
        group.lanes.set(rank, lane);
        group.hasTransfers ||= lane.hasTransfers;
        group.lastSeq = Math.max(group.lastSeq, lane.lastSeq);
        return lane;
      });
    ranks.push({
      rank,
      host: evidence.hosts.get(rank),
      recordings: chosen.kept,
      hasEarlierDump: earlierRanks.has(rank),
      hasRivalDump: chosen.hasRival,
      lanes,
      observation: sighting?.ranks.get(rank),
    });
  }
  return {
    ranks,
    worldSizeKnown: isWorldKnown,
    groups: groups.finish(),
    unusable: evidence.unusable,
    strayRanks: distinctAscending(memberships.strayRanks),
    undatedRanks: runs?.undatedRanks ?? [],
    skippedPaths: evidence.skippedPaths ?? [],
    setAsidePaths: [...earlier, ...superseded].map(({ source }) => source),
    earlierRuns: runs?.earlier ?? [],
    skewedClocks: runs?.skewed ?? [],
    sighting,
    testimony,
    warnings: [...evidence.warnings, ...supersededWarnings(superseded)],
  };
}

/** A hook's collectives count only where no backend records them, and its transfers, which name no peer, never. */
function laneFilter({ dumps }: Evidence): (call: Call) => boolean {
  const nativeGroups = new Set<string>();
  for (const { dump } of dumps) {
    for (const { operation, groupName } of dump.calls) {
      if (operation.backend !== HOOK_BACKEND) nativeGroups.add(groupName);
    }
  }
  return ({ operation, groupName }) =>
    operation.backend !== HOOK_BACKEND || (operation.role === "collective" && !nativeGroups.has(groupName));
}

class GroupTable {
  private readonly drafts = new Map<DeclaredGroup | string, Map<string, GroupDraft>>();
  private readonly memberships: Memberships;
  private readonly worldSize: number;
  private readonly replicaSize: number;

  constructor(memberships: Memberships, worldSize: number, replicaSize = worldSize) {
    this.memberships = memberships;
    this.worldSize = worldSize;
    this.replicaSize = replicaSize;
  }

  of(rank: number, { groupName: name, groupDesc: desc, operation: { backend } }: Call): GroupDraft {
    const declared = this.memberships.find(name, rank);
    const start = this.memberships.replicaStart(rank);
    const byBackend = getOrSet(this.drafts, declared ?? `${start}:${name}`, () => new Map());
    return getOrSet(byBackend, backend, () => {
      if (declared || !isDefaultGroup(name, desc)) return draftGroup(name, desc, backend, declared?.members);
      const size = Math.min(this.replicaSize, this.worldSize - start);
      return draftGroup(
        name,
        desc,
        backend,
        Array.from({ length: size }, (_, offset) => start + offset),
      );
    });
  }

  finish(): Group[] {
    const used = [...this.drafts.values()].flatMap((byBackend) => [...byBackend.values()]);
    for (const group of used) {
      if (group.inferred) group.members = [...group.lanes.keys()];
    }
    const unused = this.memberships.declared
      .filter((declared) => !this.drafts.has(declared))
      .map(({ name, desc, members }) => draftGroup(name, desc, "", members));
    return [...used, ...unused].sort(
      (a, b) =>
        compareNames(a.name, b.name) || compareNames(a.backend, b.backend) || (a.members[0] ?? 0) - (b.members[0] ?? 0),
    );
  }
}

function draftGroup(name: string, desc: string, backend: string, members: readonly number[] | undefined): GroupDraft {
  return {
    name,
    desc,
    backend,
    onDevice: runsOnDevice(backend),
    isDefault: isDefaultGroup(name, desc),
    members: members ?? [],
    inferred: members === undefined,
    hasTransfers: false,
    lastSeq: 0,
    lanes: new Map(),
  };
}

function supersededWarnings(superseded: readonly Recording[]): Warning[] {
  if (superseded.length === 0) return [];
  const sources = listSome(superseded.map(({ source }) => source));
  const message = `Some ranks have several dumps of one recorder. The latest whole one was used, and not ${sources}.`;
  return [{ code: "duplicate_dump", message }];
}
