import { DiagError, type Warning } from "@diag/calls";
import { groupBy } from "@diag/stats";
import { listSome } from "@diag/terminal";
import { buildJob } from "../../analyse/job/build-job.ts";
import { Memberships } from "../../analyse/job/memberships.ts";
import { parseStacks } from "../../formats/stack-text.ts";
import { isBlank } from "../../model/dump.ts";
import type { Evidence, Observation, RankDump } from "../../model/evidence.ts";
import { nameRanks } from "../../model/wording.ts";
import { judge } from "../../rules/judge.ts";
import { type StackReply, stackText } from "./fetch-stacks.ts";
import { type Roster, storeWarnings } from "./job-connection.ts";
import type { RankSample } from "./sample-dumps.ts";
import { hostOf } from "./worker-address.ts";
import { silenceOf } from "./worker-reply.ts";

/** In a larger job, only this many ranks are asked for their stacks. */
const MAX_TELLING_RANKS = 256;

/** What was seen of a running job. */
export interface Sightings {
  readonly roster: Roster;
  readonly samples: readonly RankSample[];
  readonly moved: ReadonlySet<number>;
  readonly stillForMs: number;
  readonly stacks: readonly StackReply[];
}

/** Throws when no worker gave anything to judge by. */
export function toEvidence({ roster, samples: all, moved, stillForMs, stacks }: Sightings): Evidence {
  const dumps = all.flatMap((sample) => sample.dumps);
  if (dumps.length === 0) throw roster.storeError ?? noAnswer(all);
  if (dumps.every(({ dump }) => isBlank(dump))) {
    throw new DiagError(
      "no_usable_dump",
      "the job's flight recorder is empty: it has not begun, or must be started with TORCH_FR_BUFFER_SIZE=2000",
    );
  }
  const memberships = new Memberships({ dumps, unusable: [] });
  const stale = staleRanks(all, memberships);
  const samples = all.slice(0, all.length - stale.length);
  const stackOf = new Map(stacks.map((reply) => [reply.rank, reply]));
  const observations = samples.map(({ rank, silence }): [number, Observation] => {
    const reply = stackOf.get(rank);
    const stack = parseStacks((reply && stackText(reply)) ?? "").main;
    const holdsLock = reply && silenceOf(reply) === "lock_held" && !moved.has(rank);
    return [rank, { moved: moved.has(rank), silence: silence ?? (holdsLock ? "lock_held" : undefined), stack }];
  });
  const unusable = samples.flatMap(({ rank, silence, error }) => {
    const isExplained = error === undefined || (silence !== undefined && silence !== "unreachable");
    return isExplained ? [] : [{ rank, message: silence ? `Rank ${rank}: ${error}` : error }];
  });
  return {
    dumps,
    unusable,
    hosts: new Map(samples.flatMap(({ rank, url }) => [hostOf(url) ?? []].flat().map((host) => [rank, host] as const))),
    worldSize: Math.max(samples.length, memberships.leastWorldSize),
    sighting: { stillForMs, ranks: new Map(observations) },
    warnings: [...storeWarnings(roster), ...staleWarnings(stale)],
  };
}

/** A store outlives a restart, and keeps the addresses of ranks that the job no longer has. Only the dumps tell. */
function staleRanks(samples: readonly RankSample[], { listsWorld, leastWorldSize }: Memberships): number[] {
  // Gloo states the size of the last group that a rank joined, which is the world if no other has been used.
  const isWorld = ({ dump: { configs, statuses } }: RankDump): boolean =>
    statuses?.size === 1 && statuses.has(0) && configs[0]?.ranks.split(",").length === leastWorldSize;
  const dumps = samples.flatMap((sample) => sample.dumps).filter(({ dump }) => !isBlank(dump));
  const beyond = listsWorld || dumps.every(isWorld) ? samples.slice(leastWorldSize) : [];
  const areAbsent = beyond.every(({ silence }) => silence === "gone" || silence === "unreachable");
  return areAbsent ? beyond.map(({ rank }) => rank) : [];
}

function staleWarnings(ranks: readonly number[]): Warning[] {
  const message = `The store also lists ${nameRanks(ranks)}, of an earlier attempt: by the dumps, the job has ${ranks[0]} ranks.`;
  return ranks.length > 0 ? [{ code: "stale_store_keys", message }] : [];
}

/** The answering ranks whose movement and stacks decide the verdict: those it points to, and a few that wait. */
export async function tellingRanks(
  roster: Roster,
  samples: readonly RankSample[],
  pace: () => Promise<void>,
): Promise<number[]> {
  const { sighting: _, ...evidence } = toEvidence({ roster, samples, moved: new Set(), stillForMs: 0, stacks: [] });
  const answering = samples.filter(({ silence }) => !silence).map(({ rank }) => rank);
  if (answering.length <= MAX_TELLING_RANKS) return answering;
  const { blames, doubts, graph, situation } = await judge(await buildJob(evidence, pace), pace);
  const accused = [...blames.flatMap(({ culprits }) => culprits), ...doubts.flatMap(({ suspects }) => suspects)];
  const notWaiting = answering.filter((rank) => situation.states[rank]?.kind !== "waiting");
  const waiting = graph.upstream(accused).flatMap(({ wait }) => wait.waiters.slice(0, 1));
  const stride = Math.ceil(answering.length / (MAX_TELLING_RANKS / 4));
  const lists = [accused, notWaiting, waiting, answering.filter((_rank, index) => index % stride === 0)];
  return [
    ...new Set(
      lists.flatMap((list) =>
        list.filter((rank) => samples[rank] && !samples[rank].silence).slice(0, MAX_TELLING_RANKS / 4),
      ),
    ),
  ];
}

function noAnswer(samples: readonly RankSample[]): DiagError {
  const reasons = [...groupBy(samples, ({ silence, error }) => silence ?? error).values()].map(
    (same) => `${nameRanks(same.map(({ rank }) => rank))} (${same[0]?.url}): ${same[0]?.error}`,
  );
  return new DiagError("no_worker_answered", `no worker gave a dump: ${listSome(reasons, 2)}`);
}
