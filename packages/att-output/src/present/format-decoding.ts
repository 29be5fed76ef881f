import { inert, palette, type TextOptions } from "@diag/terminal";
import type { Decoding } from "../model/written.ts";
import { describeTotals, joinSections, warningLines } from "./text-layout.ts";

/**
 * What `decodeTrace` wrote, as text.
 *
 * @example
 * console.log(formatDecoding(await decodeTrace("capture", { out: "decoded" })));
 */
export function formatDecoding({ records, codeIndex, totals, warnings }: Decoding, options: TextOptions = {}): string {
  const answer = inert(`Wrote ${records} and ${codeIndex}: ${describeTotals(totals)}.`);
  return joinSections([answer], warningLines(warnings, palette(options)));
}
