import { readFile } from "node:fs/promises";
import { arch, availableParallelism, cpus, release, totalmem, type } from "node:os";
import { setTimeout } from "node:timers/promises";
import type { Warning } from "@diag/calls";
import type { Machine } from "../../model/saved-run.ts";

// The kernel counts in ticks of 10 ms, so a shorter look is too coarse.
const LOOK_MS = 150;
// An idle desktop stays well below this.
const BUSY_SHARE = 0.3;

export function describeMachine(): Machine {
  return {
    system: `${type()} ${release()}`,
    architecture: arch(),
    cpuModel: cpus()[0]?.model.trim() ?? "unknown",
    cpuCount: availableParallelism(),
    memoryBytes: totalmem(),
  };
}

/** The first CPU that the kernel keeps free of other work, from a list such as "7-13". */
export async function firstIsolatedCpu(listPath = "/sys/devices/system/cpu/isolated"): Promise<number | undefined> {
  const first = /\d+/.exec(await readFile(listPath, "utf8").catch(() => ""));
  return first ? Number(first[0]) : undefined;
}

/** Looks at the CPUs for a moment, while nothing of ours runs. */
export async function busyWarnings(): Promise<Warning[]> {
  const [startMs, idleBeforeMs, ownBefore] = [performance.now(), idleMs(), process.cpuUsage()];
  await setTimeout(LOOK_MS);
  const { user, system } = process.cpuUsage(ownBefore);
  const spareMs = idleMs() - idleBeforeMs + (user + system) / 1000;
  const busyShare = 1 - spareMs / ((performance.now() - startMs) * cpus().length);
  if (!(busyShare > BUSY_SHARE)) return [];
  const message =
    `Other work kept ${Math.round(100 * busyShare)}% of the CPUs busy, which widens the intervals. ` +
    "Stop it, or count instructions with -t callgrind.";
  return [{ code: "busy_machine", message }];
}

function idleMs(): number {
  return cpus().reduce((total, { times }) => total + times.idle, 0);
}
