// The right verdict, by brute force over the simulator's own final state.
import { type Issued, isCounterpart, participants, type RankRun } from "./execute.ts";

export interface Truth {
  /** Each culprit's cause. */
  causes: Map<number, string>;
  /** The ranks in a mismatch without a majority. */
  tied: Set<number>;
  /** Ranks on a wait cycle, even one that a mismatch explains. */
  onCycle: Set<number>;
}

export function findTruth(runs: RankRun[], kept: Set<Issued>[]): Truth {
  const causes = new Map<number, string>();
  const tied = new Set<number>();
  const blocked = new Set<number>();
  const counterpart = (rank: number, own: Issued, other: number) =>
    runs[other].issued.find((candidate) => isCounterpart(rank, own, other, candidate));

  for (const { rank, issued } of runs) {
    for (const own of issued.filter((operation) => operation.peer === undefined && kept[rank].has(operation))) {
      const entries = own.group.members.map((member) => [member, counterpart(rank, own, member)] as const);
      let voters = entries.filter(([member, entry]) => entry && kept[member].has(entry)).map(([, entry]) => entry);
      for (const field of ["verb", "size", "dtype"] as const) {
        const support = (entry: Issued) => voters.filter((other) => other[field] === entry[field]).length;
        const most = Math.max(...voters.map(support));
        const leaders = voters.filter((entry) => support(entry) === most);
        if (leaders.length > most) tied.add(rank);
        else if (!leaders.includes(own) && !causes.has(rank))
          causes.set(rank, `${field === "verb" ? "op" : field}_mismatch`);
        if (leaders.length > most || !leaders.includes(own)) {
          if (voters.some(({ done }) => !done)) blocked.add(rank);
          break;
        }
        voters = leaders;
      }
    }
  }

  const blame = (rank: number, cause: string) => causes.has(rank) || causes.set(rank, cause);
  for (const { rank, gpuFailed } of runs) {
    if (gpuFailed) blame(rank, "gpu_fault");
    if (gpuFailed) blocked.add(rank);
  }
  const awaitedBy = ({ rank, head, gpuFailed }: RankRun) =>
    head && !gpuFailed
      ? participants(rank, head).filter((other) => !isCounterpart(rank, head, other, runs[other].head))
      : [];
  const isOnCycle = (start: number, without: Set<number>) => {
    const reached = new Set(without.has(start) ? [] : awaitedBy(runs[start]));
    for (const rank of reached) if (!without.has(rank)) for (const next of awaitedBy(runs[rank])) reached.add(next);
    return reached.has(start);
  };
  // A rank on a cycle that waits where most ranks do is a victim, unless all on the cycle do.
  const isWithMost = ({ rank, head }: RankRun) =>
    2 * runs.filter((other) => other.rank === rank || isCounterpart(rank, head, other.rank, other.head)).length >
    runs.length;
  const onCycle = runs.filter(({ rank }) => isOnCycle(rank, blocked));
  for (const run of onCycle) if (!isWithMost(run) || onCycle.every(isWithMost)) blame(run.rank, "order_deadlock");
  for (const { rank, head, frozen } of runs) {
    const waiters = head ? [] : runs.filter((other) => awaitedBy(other).includes(rank));
    const inCollective = waiters.some((waiter) => waiter.head.peer === undefined);
    if (waiters.length > 0) blame(rank, frozen ? "unresponsive" : inCollective ? "not_issued" : "p2p_not_sent");
  }
  return { causes, tied, onCycle: new Set(runs.map(({ rank }) => rank).filter((rank) => isOnCycle(rank, new Set()))) };
}
