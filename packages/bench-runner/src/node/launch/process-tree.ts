import { readdirSync, readFileSync } from "node:fs";
import { getOrSet } from "@diag/stats";

// A process may fork between the listing and its end, so we look again until nothing is left.
const MAX_PASSES = 50;

/** Kills everything below `rootPid`. Does nothing where there is no procfs. */
export function killDescendants(rootPid: number): void {
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const living = descendants(rootPid);
    if (living.length === 0) return;
    for (const pid of living) killQuietly(pid);
  }
}

/** Kills a process, or with a negative number a group, that may have ended already. */
export function killQuietly(target: number): void {
  try {
    process.kill(target, "SIGKILL");
  } catch {
    // It has ended.
  }
}

function descendants(rootPid: number): number[] {
  const childrenOf = new Map<number, number[]>();
  for (const name of attempt(() => readdirSync("/proc")) ?? []) {
    const stat = /^\d+$/.test(name) ? attempt(() => readFileSync(`/proc/${name}/stat`, "utf8")) : undefined;
    // "pid (name) state parent ...", where the name may hold anything.
    const [state, parent] = stat?.slice(stat.lastIndexOf(")") + 2).split(" ") ?? [];
    if (state === undefined || state === "Z") continue;
    getOrSet(childrenOf, Number(parent), () => []).push(Number(name));
  }
  const found = new Set(childrenOf.get(rootPid));
  for (const pid of found) for (const child of childrenOf.get(pid) ?? []) found.add(child);
  return [...found];
}

function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
