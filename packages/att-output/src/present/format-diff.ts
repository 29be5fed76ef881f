import { inert, palette, type TextOptions } from "@diag/terminal";
import type { Diff } from "../model/diff.ts";
import {
  changeTable,
  describeGate,
  describeSideGaps,
  kernelChangeTable,
  overallTable,
  VERDICT_TONES,
} from "./change-tables.ts";
import { joinSections, tableLines, warningLines } from "./text-layout.ts";

/** The options of `formatDiff`. */
export interface DiffTextOptions extends TextOptions {
  /** How many instructions to list as grown, and as shrunk. Default: 5. */
  readonly top?: number | undefined;
}

/**
 * A diff as one screen of text.
 *
 * @example
 * console.log(formatDiff(await diffTraces("before", "after")));
 */
export function formatDiff(diff: Diff, options: DiffTextOptions = {}): string {
  const paint = palette(options);
  const { top = 5 } = options;
  const gate = describeGate(diff);
  return joinSections(
    [
      paint.strong(paint[VERDICT_TONES[diff.verdict]](diff.sentence)),
      ...(gate ? [gate] : []),
      ...describeSideGaps(diff).map(paint.doubt),
      ...(diff.work ? [(diff.work.isComparable ? paint.faint : paint.doubt)(diff.work.sentence)] : []),
    ],
    tableLines(overallTable(diff), paint),
    tableLines(kernelChangeTable(diff), paint),
    tableLines(changeTable(diff, "grew", top), paint),
    tableLines(changeTable(diff, "shrank", top), paint),
    diff.grew.length + diff.shrank.length + (diff.obstacles?.length ?? 0) === 0
      ? ["No instruction grew or shrank beyond the noise."]
      : [],
    (diff.advice ?? []).map((advice) => `${paint.good("Try:")} ${inert(advice)}`),
    warningLines(diff.warnings, paint),
  );
}
