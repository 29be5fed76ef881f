import type { Plan, Scenario, Step } from "./scenario.ts";

export interface Issued extends Step {
  /** Its number among the rank's collectives in the group, or among its transfers with that peer in that direction. */
  seq: number;
  done: boolean;
}

export interface RankRun {
  rank: number;
  issued: Issued[];
  /** The operation that the rank is blocked in. */
  head: Issued | undefined;
  gpuFailed: boolean;
  frozen: boolean;
}

export const participants = (rank: number, step: Step) =>
  step.peer === undefined ? step.group.members : [rank, step.peer];

/** Whether `other`, issued by `otherRank`, is the same operation as `own` of `rank`. */
export function isCounterpart(rank: number, own: Issued, otherRank: number, other: Issued | undefined): boolean {
  if (other?.group !== own.group || other.seq !== own.seq) return false;
  if (rank === otherRank || own.peer === undefined)
    return other.peer === own.peer && (own.peer === undefined || other === own);
  return other.peer === rank && other.verb !== own.verb;
}

/** Runs all ranks until nothing more can happen. Each executes in order, and an operation needs all its participants. */
export function execute(scenario: Scenario, { programs }: Plan): RankRun[] {
  const runs: RankRun[] = programs.map((_, rank) => ({
    rank,
    issued: [],
    head: undefined,
    gpuFailed: false,
    frozen: false,
  }));
  const queueLength = scenario.backend === "nccl" ? scenario.runAhead + 1 : 1;

  const enqueue = (run: RankRun) => {
    for (;;) {
      const step = programs[run.rank][run.issued.length];
      if (!step || run.issued.filter(({ done }) => !done).length >= queueLength) break;
      run.frozen = step.stalls === "freeze";
      if (step.stalls) break;
      const sameCounter = (other: Step) =>
        other.group === step.group && other.peer === step.peer && (step.peer === undefined || other.verb === step.verb);
      run.issued.push({ ...step, seq: run.issued.filter(sameCounter).length + 1, done: false });
    }
    run.head = run.issued.find(({ done }) => !done);
  };

  for (const run of runs) enqueue(run);
  for (let progressed = true; progressed; ) {
    progressed = false;
    for (const { rank, head } of runs) {
      if (!head) continue;
      const members = participants(rank, head).map((member) => runs[member]);
      if (!members.every((member) => !member.gpuFailed && isCounterpart(rank, head, member.rank, member.head)))
        continue;
      // Dtypes of equal width go through; anything else that differs blocks.
      if (
        head.peer === undefined &&
        !members.every((member) => member.head.verb === head.verb && member.head.size === head.size)
      )
        continue;
      for (const member of members) {
        member.gpuFailed = member.head.gpuFails === true;
        member.head.done = !member.gpuFailed;
        enqueue(member);
      }
      progressed = true;
    }
  }
  return runs;
}
