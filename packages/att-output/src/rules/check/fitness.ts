import type { Warning } from "@diag/calls";
import type { Check } from "../../model/check.ts";

/** The readers' warnings that mean a file is broken, and those that mean the capture must be made again. */
const INVALID = ["viewer_rule", "damaged_file", "unknown_lines", "directory_unused", "run_unread"];
const USELESS = ["data_lost", "mostly_zeros"];

/** `uselessCodes` are those that the capture rules add. */
export function judgeFitness(
  warnings: readonly Warning[],
  uselessCodes: readonly string[],
): Pick<Check["runs"][number], "status" | "problems"> {
  const failing = new Set([...INVALID, ...USELESS, ...uselessCodes]);
  const problems = warnings.filter(({ code }) => failing.has(code));
  const isInvalid = problems.some(({ code }) => INVALID.includes(code));
  return { status: isInvalid ? "invalid" : problems.length > 0 ? "useless" : "ok", problems };
}
