// What NCCL's watchdog prints when the simulator's final state lasts until the timeout.
import { dumpSignal, watchdog } from "../support/log-texts.ts";
import type { RankRun } from "./execute.ts";

/** `isHeard` says whose lines reach the log: the launcher may end a rank first, or a node's file be missing. */
export function writeLog(runs: RankRun[], isHeard: (rank: number) => boolean): string {
  if (runs.every(({ head }) => !head)) return "[rank0]: done\n";
  return runs
    .filter(({ rank, frozen }) => !frozen && isHeard(rank))
    .map(({ rank, head, issued }) => {
      const inWorld = issued.filter(({ group, peer }) => group.name === "0" && peer === undefined);
      const signal = dumpSignal(rank, inWorld.length, inWorld.filter(({ done }) => done).length);
      if (!head) return signal;
      const { group, seq, size, verb } = head;
      const operation = verb.replaceAll("_", "").toUpperCase();
      return (
        watchdog(rank, {
          group: `${group.name}(${group.desc})`,
          groupRank: group.members.indexOf(rank),
          operation,
          seq,
          size,
        }) + signal
      );
    })
    .join("");
}
