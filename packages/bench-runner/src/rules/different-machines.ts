import type { Warning } from "@diag/calls";
import type { Machine } from "../model/saved-run.ts";
import { type HistoryRule, type ReportRule, warnOf } from "./rule.ts";

const name = "different_machines";

/** `different_machines`: the sides were measured on different machines. */
export const differentMachines: ReportRule = { name, check: ({ experiment }) => check(experiment.machines ?? []) };

/** `different_machines`: the results come from several machines. */
export const differentMachinesInHistory: HistoryRule = {
  name,
  check: ({ files }) => check(files.flatMap(({ experiment }) => experiment.origin?.machine ?? [])),
};

/** Machines that differ only in their kernel or their memory count as one. */
function check(machines: readonly Machine[]): Warning[] {
  const kinds = new Set(
    machines.map(({ cpuCount, cpuModel }) => (cpuCount > 0 ? `${cpuCount} x ${cpuModel}` : cpuModel)),
  );
  return warnOf(
    name,
    kinds.size > 1 ? [...kinds] : [],
    (list) => `The results come from different machines (${list}), which alone may change times.`,
  );
}
