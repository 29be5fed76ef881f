import { type Analysis, analyzeDumps } from "../../src/index.ts";
import { toJson, toPickle } from "../support/encode-dump.ts";
import { execute, isCounterpart } from "./execute.ts";
import { recordRank } from "./record.ts";
import { planJob, type Scenario } from "./scenario.ts";
import { findTruth } from "./truth.ts";

export function simulate(scenario: Scenario, label = (place: number) => place) {
  const plan = planJob(scenario, label);
  const runs = execute(scenario, plan);
  const recorded = runs.map((run) => recordRank(scenario, plan, run));
  const damage = new Map(scenario.damage.map(({ rank, keep }) => [label(rank % runs.length), keep]));
  for (const { rank, frozen } of runs) if (frozen) damage.set(rank, null);
  const dumps = recorded.flatMap(({ dump }, rank) => {
    const bytes = scenario.encoding === "json" ? toJson(dump) : toPickle(dump);
    const keep = damage.has(rank) ? damage.get(rank) : 100;
    return keep === null ? [] : [{ rank, data: bytes.subarray(0, Math.floor((bytes.length * keep) / 100)) }];
  });
  return {
    plan,
    runs,
    dumps,
    damaged: new Set(damage.keys()),
    truth: findTruth(
      runs,
      recorded.map(({ kept }) => kept),
    ),
  };
}

export interface Trial {
  analysis: Analysis | undefined;
  /** Whether no file was lost or cut, and sends are recorded. */
  hasFullEvidence: boolean;
  /** Whether a rank without a whole dump is all that a collective waits for, and is not at fault. */
  breaksAssumption: boolean;
  isWrong: boolean;
  isExact: boolean;
}

/** Runs a scenario, and marks the analysis of its dumps against the truth. */
export async function runTrial(scenario: Scenario): Promise<Trial> {
  const { plan, runs, dumps, damaged, truth } = simulate(scenario);
  const analysis = await analyzeDumps(dumps).catch((error) =>
    error.name === "DiagError" ? undefined : Promise.reject(error),
  );
  const { culpritRanks = [], suspectRanks = [], findings = [], status } = analysis ?? {};
  const isGuilty = (rank: number) => truth.causes.has(rank) || truth.onCycle.has(rank) || plan.faulted.has(rank);
  const causes = new Map(findings.flatMap(({ cause, culpritRanks: ranks }) => ranks.map((rank) => [rank, cause])));

  const breaksAssumption = runs.some(({ rank, head }) => {
    if (!head || head.peer !== undefined) return false;
    const others = head.group.members.filter(
      (member) => damaged.has(member) || !isCounterpart(rank, head, member, runs[member].head),
    );
    const unread = others.filter((member) => damaged.has(member));
    return (
      others.length === unread.length && unread.some((member) => !isGuilty(member) && culpritRanks.includes(member))
    );
  });
  // A dump that survives whole and shows an unfinished operation must never pass for healthy.
  const showsHang = runs.some(
    ({ rank, head }) =>
      head && !damaged.has(rank) && (scenario.backend === "nccl" || (head.peer === undefined && !scenario.timedOut)),
  );
  const hasFullEvidence = damaged.size === 0 && (scenario.backend === "nccl" || scenario.pp === 1);
  const hasFault = truth.causes.size + truth.tied.size > 0;
  const missesFault = status === "healthy" && (showsHang || (hasFullEvidence && hasFault));
  // Lost files, and transfers that are not recorded, leave a job without faults undecided.
  const raisesFalseAlarm =
    plan.faulted.size === 0 && (status === "fault" || (status === "undecided" && hasFullEvidence));
  const namesCulprits =
    causes.size === truth.causes.size && [...truth.causes].every(([rank, cause]) => causes.get(rank) === cause);
  return {
    analysis,
    hasFullEvidence,
    breaksAssumption,
    isWrong: !culpritRanks.every(isGuilty) || missesFault || raisesFalseAlarm,
    isExact:
      namesCulprits &&
      (status === "healthy") === !hasFault &&
      (truth.causes.size > 0 || truth.tied.size === 0 || suspectRanks.some((rank) => truth.tied.has(rank))),
  };
}
