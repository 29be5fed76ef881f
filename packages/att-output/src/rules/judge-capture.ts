import type { CaptureLog } from "../analyse/capture/capture-log.ts";
import { rowsOfActiveFunctions } from "../model/kernel-rows.ts";
import { RULES } from "./table.ts";

/** Adds what the rules find to the log's warnings, unless a reader has said it. Gives the codes that fail a check. */
export function judgeCapture(log: CaptureLog, isSampled: boolean): string[] {
  const kernelRows = rowsOfActiveFunctions(log.code.rows, (row) => isSampled || log.counters.of(row).hits > 0);
  const known = new Set(log.warnings.map(({ code }) => code));
  for (const rule of RULES.capture) {
    if (known.has(rule.code) || !rule.appliesTo.includes(isSampled ? "samples" : "waves")) continue;
    const message = rule.check(log, kernelRows);
    if (message !== undefined) log.warn({ code: rule.code, message });
  }
  return RULES.capture.filter((rule) => rule.makesUseless?.(log)).map(({ code }) => code);
}
