import type { TaskOptions } from "@diag/calls";
import { planProgress } from "../../analyse/statistics/stopping.ts";
import type { Contest } from "./rounds.ts";

/** Gives a function that notes a contest's rounds and reports the whole run's progress, with the time left. */
export function trackProgress(
  contests: readonly Contest[],
  onProgress: TaskOptions["onProgress"],
): (contest: Contest, rounds: number, elapsedSeconds: number) => void {
  const startMs = performance.now();
  const shares = new Map<Contest, number>();
  return (contest, rounds, elapsedSeconds) => {
    shares.set(contest, planProgress(contest.plan, rounds, elapsedSeconds));
    const done = [...shares.values()].reduce((total, share) => total + share, 0);
    const secondsLeft = ((performance.now() - startMs) / 1000) * (contests.length / done - 1);
    const parts = [
      contest.benchmark,
      contest.tool,
      `round ${rounds + 1}`,
      done > 0 && `up to ${spoken(secondsLeft)} left`,
    ];
    onProgress?.({ label: parts.filter(Boolean).join(", "), done, total: contests.length });
  };
}

function spoken(seconds: number): string {
  return seconds < 120 ? `${Math.ceil(seconds)} s` : `${Math.round(seconds / 60)} min`;
}
