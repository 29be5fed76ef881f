import type { Warning } from "@diag/calls";
import { count, listSome } from "@diag/terminal";
import type { FinishedRun } from "../rule.ts";

/** A mistyped name pairs nothing, and what it was meant for may then pass as lying inside a module that agrees. */
export function unusedMapLines({ setup, tensors, isWhole }: FinishedRun): Warning[] {
  if (!setup.config.map || !isWhole || setup.filteredOut > 0) return [];
  const paired = new Set(tensors.map(({ pairing }) => `${pairing?.baseline} with ${pairing?.target}`));
  const unused = setup.config.map
    .filter(({ baseline, target }) => baseline !== null && target !== null)
    .map(({ baseline, target }) => `${baseline} with ${target}`)
    .filter((line) => !paired.has(line));
  const message = `${count(unused.length, "line")} of the map paired nothing: ${listSome(unused)}. Check the names.`;
  return unused.length > 0 ? [{ code: "map_unused", message }] : [];
}
