import type { Warning } from "@diag/calls";
import { distinctAscending } from "@diag/stats";
import { listSome } from "@diag/terminal";
import type { Analysis } from "../../model/analysis-schema.ts";
import { hasDumps, type Job } from "../../model/job.ts";
import { isVictim } from "../../model/testimony.ts";
import { agree, capitalize, nameDuration, nameGroup, nameRanks } from "../../model/wording.ts";
import { ranksOf } from "../job/runs.ts";
import type { Blame, Verdict } from "./verdict.ts";

// The worst get a line each, and the rest share one.
const MAX_LATE_WARNINGS = 5;

/** What is wrong with the dumps themselves. */
export function inputWarnings(job: Job): Warning[] {
  const withoutDump = job.ranks.filter(({ recordings }) => recordings.length === 0).map(({ rank }) => rank);
  const unusableRanks = new Set(job.unusable.map(({ rank }) => rank));
  const absent = withoutDump.filter(
    (rank) => !unusableRanks.has(rank) && !job.ranks[rank]?.hasEarlierDump && !job.ranks[rank]?.observation?.silence,
  );
  const cut = job.ranks.flatMap(({ rank, recordings }) =>
    recordings.flatMap(({ dump, source }) =>
      dump.damage || !dump.complete ? [{ rank, message: dump.damage ?? `${source}: holds no entries` }] : [],
    ),
  );
  const about = (dumps: readonly { rank: number; message: string }[]): [string, string] => [
    nameRanks(distinctAscending(dumps.map(({ rank }) => rank))),
    listSome(
      dumps.map(({ message }) => message),
      1,
    ),
  ];
  const warnings = [...job.warnings];
  for (const { dumps, earlierByMs } of job.earlierRuns) {
    const sources = listSome(dumps.map(({ source }) => source));
    const message = `Set aside as an earlier run's: ${sources}. The entries end ${nameDuration(earlierByMs)} before the newest dumps', and contradict them.`;
    warnings.push({ code: "stale_dump", message });
  }
  if (job.skewedClocks.length > 0) {
    const who = nameRanks(ranksOf(job.skewedClocks.flatMap(({ dumps }) => dumps)));
    const by = nameDuration(job.skewedClocks.at(-1)?.earlierByMs ?? 0);
    const message = `The entries of ${who} end up to ${by} before the others', yet fit them. This is taken for a clock that is behind; if the files are an earlier run's, remove them.`;
    warnings.push({ code: "clock_skew", message });
  }
  if (absent.length > 0 && hasDumps(job)) {
    warnings.push({
      code: "missing_dump",
      message: `There is no dump of ${nameRanks(absent)}. A fault that only ${agree(absent, "it", "they")} could show is not ruled out.`,
    });
  }
  if (job.unusable.length > 0) {
    const [who, why] = about(job.unusable);
    warnings.push({ code: "damaged_dump", message: `A dump of ${who} could not be read. ${why}` });
  }
  if (cut.length > 0) {
    const [who, why] = about(cut);
    warnings.push({ code: "truncated_dump", message: `Only a part of the dump of ${who} could be used. ${why}` });
  }
  if (job.strayRanks.length > 0) {
    const message = `By their own dumps, ${nameRanks(job.strayRanks)} are not in the default group. For torchft, pass --transform-ft --group-world-size N.`;
    warnings.push({ code: "ranks_outside_world", message });
  }
  return warnings;
}

/** What the verdict rests on besides the dumps. */
export function verdictWarnings({ blames, doubts, situation, graph }: Verdict): Warning[] {
  const { states, rollCall } = situation;
  const { job } = rollCall;
  const culpritsOf = (test: (blame: Blame) => boolean): number[] =>
    distinctAscending(blames.filter(test).flatMap(({ culprits }) => culprits));
  const warnings: Warning[] = [];
  const warn = (code: string, ranks: readonly number[], message: (who: string) => string): void => {
    if (ranks.length > 0) warnings.push({ code, message: message(nameRanks(ranks)) });
  };

  const accused = new Set([...culpritsOf(() => true), ...doubts.flatMap(({ suspects }) => suspects)]);
  warn(
    "root_cause_is_victim",
    [...(job.testimony?.accounts ?? [])].flatMap(([rank, account]) =>
      account.exit?.isRootCause && isVictim(account) && !accused.has(rank) ? rank : [],
    ),
    (who) =>
      `The launcher's "Root Cause" names ${who}, but that is only the first exit on a node: it was held up by another rank.`,
  );
  const followsFailure = ({ culprits, blocks, mismatch }: Blame): boolean =>
    blocks && !mismatch && graph.upstream(culprits).some(({ wait }) => wait.failed);
  const anyFailed = graph.waits.some(({ failed }) => failed);
  warn(
    "assumed_final_state",
    culpritsOf(
      (blame) =>
        blame.cause !== "gpu_fault" && (blame.assumes === "final_state" || (anyFailed && followsFailure(blame))),
    ),
    (who) =>
      `Blaming ${who} assumes that the dumps show the job's final state: a Gloo collective that is retired, but that a member never issued, is taken to have failed.`,
  );
  warn(
    "assumed_final_state",
    job.sighting ? [] : culpritsOf(({ cause }) => cause === "gpu_fault"),
    (who) =>
      `Blaming the GPU of ${who} assumes that the dumps show the job's final state, and not a moment in a running collective.`,
  );
  warn(
    "assumed_missing_rank",
    culpritsOf(({ assumes }) => assumes === "sole_missing"),
    (who) =>
      `Blaming ${who} assumes that the one member without a usable dump is at fault when all others wait in one matching collective.`,
  );
  warn(
    "inferred_member",
    culpritsOf(({ assumes }) => assumes === "sole_candidate"),
    (who) =>
      `Gloo's dumps don't list a group's members. No rank but ${who} can be the member that the group waits for.`,
  );
  const idleOnHost = culpritsOf(({ cause, place }) => cause === "not_issued" && place.group?.onDevice === false);
  warn(
    "unrecorded_transfers",
    idleOnHost.length > 1 ? idleOnHost.filter((rank) => !job.ranks[rank]?.observation?.stack) : [],
    (who) =>
      `If the job sends and receives in a Gloo group without collectives, which no dump shows, some of ${who} may only wait for the others.`,
  );
  warn(
    "stale_dump",
    [...states.keys()].filter((rank) => states[rank]?.stale),
    (who) => `The dump of ${who} is older than the others: they have completed collectives that it does not show.`,
  );
  return warnings;
}

export function lateWarnings(job: Job, lateRanks: Analysis["lateRanks"]): Warning[] {
  const hostOf = (rank: number): string | undefined => job.ranks[rank]?.host;
  const messages = lateRanks.slice(0, MAX_LATE_WARNINGS).map(({ rank, group, lateByMs, lateCount, outOf }) => {
    const how = `about ${nameDuration(lateByMs)} late at ${lateCount} of the last ${outOf} collectives in ${nameGroup(group)}`;
    return `${capitalize(nameRanks([rank], hostOf))} arrived ${how}. Look for slow data loading or a slow device.`;
  });
  const others = distinctAscending(lateRanks.slice(MAX_LATE_WARNINGS).map(({ rank }) => rank));
  if (others.length > 0) messages.push(`${capitalize(nameRanks(others, hostOf))} also arrived late habitually.`);
  return messages.map((message) => ({ code: "late_rank", message }));
}
