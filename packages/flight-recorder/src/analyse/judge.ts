// The verdict, in the order in which causes outrank each other: mismatches and GPU faults, which the entries show
// directly; then wait cycles; then the ranks at which all other waits end.
import { usualPauseBefore } from "../model/dump.ts";
import type { Job } from "../model/job.ts";
import { accusedBy, asBlockers, findCollectiveWaits, type Situation } from "./collective-waits.ts";
import { coverageDoubts } from "./coverage.ts";
import { findDeadlocks } from "./deadlocks.ts";
import { findGpuFaults } from "./gpu-faults.ts";
import { HiddenMembers } from "./hidden-members.ts";
import { withHiddenTimeouts } from "./hidden-timeouts.ts";
import { judgeIdleRanks } from "./idle-ranks.ts";
import { findLooseEnds } from "./loose-ends.ts";
import { findMismatches, type Mismatch } from "./mismatches.ts";
import { findRankStates } from "./rank-states.ts";
import { RollCall } from "./roll-call.ts";
import { Transfers } from "./transfer-waits.ts";
import { judgeUnseenRanks } from "./unseen-ranks.ts";
import type { Blame, Doubt, Judgement, Place } from "./verdict.ts";
import { WaitGraph } from "./wait-graph.ts";

export interface Verdict extends Judgement {
  readonly situation: Situation;
  readonly graph: WaitGraph;
  /** Whether a fault or a doubt holds the job up. */
  readonly isStuck: boolean;
}

export async function judge(job: Job, pace: () => Promise<void>): Promise<Verdict> {
  const rollCall = new RollCall(job);
  const transfers = new Transfers(job);
  const mismatches: Mismatch[] = [];
  for (const group of job.groups) {
    await pace();
    mismatches.push(...findMismatches(job, group));
  }
  for (const mismatch of transfers.mismatches()) mismatches.push(mismatch);
  await pace();
  const states = withHiddenTimeouts(rollCall, findRankStates(rollCall, mismatches));
  const situation = { rollCall, states, mismatches, hidden: new HiddenMembers(rollCall, states) };
  const seen = new WaitGraph([...findCollectiveWaits(situation), ...transfers.waits(situation)]);
  await pace();

  const gpuFaults = findGpuFaults(situation, transfers);
  const faulty = new Set([...mismatches.filter(({ blocks }) => blocks).flatMap(accusedBy), ...culpritsOf(gpuFaults)]);
  const deadlocks = findDeadlocks(
    seen,
    new Set([...states.keys()].filter((rank) => states[rank]?.kind === "waiting" && !faulty.has(rank))),
  );
  for (const rank of culpritsOf(deadlocks.blames)) faulty.add(rank);
  const idle = judgeIdleRanks(situation, seen, faulty.size > 0);
  const unseen = judgeUnseenRanks(situation, seen, [...faulty]);

  const blames = [
    ...mismatches.flatMap(mismatchBlames),
    ...gpuFaults,
    ...deadlocks.blames,
    ...idle.blames,
    ...unseen.blames,
  ];
  const doubts = [...mismatches.flatMap(mismatchDoubts), ...deadlocks.doubts, ...idle.doubts, ...unseen.doubts];
  const moving = [...states.keys()].filter((rank) => states[rank]?.kind === "moving");
  const holders = [...new Set([...faulty, ...culpritsOf([...idle.blames, ...unseen.blames]), ...moving])];
  const graph = withKnownFaults(seen, holders, new Set(culpritsOf(gpuFaults)));
  const roots = new Set([...holders, ...[...idle.doubts, ...unseen.doubts].flatMap(({ suspects }) => suspects)]);
  const judgement = { blames: oneCauseEach(blames), doubts: [...doubts, ...findLooseEnds(situation, graph, roots)] };
  const found = withCaution(job, judgement, graph);
  const isStuck =
    found.blames.some(({ blocks }) => blocks) || found.doubts.some(({ mismatch }) => mismatch?.blocks !== false);
  if (found.blames.length + found.doubts.length > 0) return { ...found, situation, graph, isStuck };
  const gaps = coverageDoubts(situation);
  return {
    blames: [],
    doubts: gaps,
    situation,
    graph,
    isStuck: gaps.some(({ question }) => question === "silent_ranks"),
  };
}

/** Adds the edges that only the faults show: to a member whose GPU is stuck, and from a wait on somebody out of sight. */
function withKnownFaults({ waits }: WaitGraph, holders: readonly number[], stuckGpus: ReadonlySet<number>): WaitGraph {
  const anyHolder = asBlockers(holders, "maybe");
  return new WaitGraph(
    waits.map((wait) => {
      if (wait.blockers.length > 0) return wait;
      return {
        ...wait,
        blockers: wait.open
          ? anyHolder
          : asBlockers(
              wait.waiters.filter((rank) => stuckGpus.has(rank)),
              "sure",
            ),
      };
    }),
  );
}

function culpritsOf(blames: readonly Blame[]): number[] {
  return blames.flatMap(({ culprits }) => culprits);
}

function mismatchPlace({ group, seq, sides }: Mismatch): Place {
  const vote = sides[0]?.[0];
  return {
    group,
    seq,
    name: vote?.operation.verb ?? "collective",
    entry: vote && { dump: vote.lane.dump, index: vote.index },
  };
}

function mismatchBlames(mismatch: Mismatch): Blame[] {
  const { cause, culprits, sides, blocks } = mismatch;
  const entries = new Map(sides.flat().map(({ lane, index }) => [lane.rank, { dump: lane.dump, index }]));
  return culprits.length > 0 ? [{ cause, culprits, place: mismatchPlace(mismatch), mismatch, entries, blocks }] : [];
}

function mismatchDoubts(mismatch: Mismatch): Doubt[] {
  if (mismatch.culprits.length > 0) return [];
  return [{ question: "mismatch_tie", suspects: accusedBy(mismatch), place: mismatchPlace(mismatch), mismatch }];
}

/** Leaves each culprit in its first blame only. Among its mismatches, that is the one it made first. */
function oneCauseEach(blames: readonly Blame[]): Blame[] {
  const order = ({ mismatch, entries, culprits }: Blame): number =>
    mismatch ? (entries?.get(culprits[0] ?? 0)?.index ?? 0) : Number.MAX_SAFE_INTEGER;
  const holdsUp = new Set(culpritsOf(blames.filter(({ blocks }) => blocks)));
  const taken = new Set<number>();
  return blames
    .toSorted((a, b) => order(a) - order(b))
    .flatMap((blame) => {
      const culprits = blame.culprits.filter((rank) => !taken.has(rank));
      for (const rank of culprits) taken.add(rank);
      return culprits.length > 0 ? [{ ...blame, culprits, blocks: culprits.some((rank) => holdsUp.has(rank)) }] : [];
    });
}

/** Withdraws what the evidence as a whole cannot carry. */
function withCaution(job: Job, { blames, doubts }: Judgement, graph: WaitGraph): Judgement {
  const withdraw = (question: Doubt["question"], stands: (blame: Blame) => boolean): Judgement => ({
    blames: blames.filter(stands),
    doubts: [
      ...blames
        .filter((blame) => !stands(blame))
        .map(({ culprits, place }) => ({ question, suspects: culprits, place })),
      ...doubts,
    ],
  });
  if (job.undatedRanks.length > 0)
    return { blames: [], doubts: [{ question: "mixed_runs", suspects: job.undatedRanks, place: undefined }] };
  if (job.strayRanks.length > 0) {
    if (blames.length + doubts.length > 0) return withdraw("ranks_outside_world", () => false);
    return { blames, doubts: [{ question: "ranks_outside_world", suspects: job.strayRanks, place: undefined }] };
  }
  if (!job.sighting) return { blames, doubts };
  const needsNoPause = ({ mismatch, cause }: Blame): boolean => mismatch !== undefined || cause === "unresponsive";
  // A pipeline that runs well also has most of its ranks waiting at any moment.
  if (graph.waits.every(({ kind }) => kind === "call")) return withdraw("stacks_only", needsNoPause);
  const usualPauseMs = graph.waits.reduce((most, { entry }) => Math.max(most, entry ? usualPauseBefore(entry) : 0), 0);
  return job.sighting.stillForMs >= 2 * usualPauseMs ? { blames, doubts } : withdraw("too_early", needsNoPause);
}
