import { inert, listSome, palette, shorten, type TextOptions } from "@diag/terminal";
import type { Conversion } from "../model/written.ts";
import { describeTotals, joinSections, limitRuns, runWarningLines, warningLines } from "./text-layout.ts";

/**
 * What `convertTrace` wrote, as text.
 *
 * @example
 * console.log(formatConversion(await convertTrace("capture", { out: "viewer" })));
 */
export function formatConversion({ runs, warnings }: Conversion, options: TextOptions = {}): string {
  const paint = palette(options);
  const lines = runs.map(({ dir, csv, kernels, totals }) => {
    const kernel = kernels.length > 0 ? ` of ${shorten(listSome(kernels, 1), 40)}` : "";
    return inert(`Wrote ${dir}${csv === null ? "" : ` and ${csv}`}: ${describeTotals(totals)}${kernel}.`);
  });
  return joinSections(limitRuns(lines), [...warningLines(warnings, paint), ...runWarningLines(runs, paint)]);
}
