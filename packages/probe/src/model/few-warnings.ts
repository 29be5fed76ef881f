import type { Warning } from "@diag/calls";
import { groupBy } from "@diag/stats";

const MAX_WARNINGS_PER_CODE = 20;

/** A fault that repeats at every step is told a few times, and then counted. */
export function fewOfEach(warnings: readonly Warning[]): Warning[] {
  return [...groupBy(warnings, ({ code }) => code)].flatMap(([code, own]) => {
    const hidden = own.length - MAX_WARNINGS_PER_CODE;
    return hidden > 0
      ? [...own.slice(0, MAX_WARNINGS_PER_CODE), { code, message: `And ${hidden} more like these.` }]
      : own;
  });
}
