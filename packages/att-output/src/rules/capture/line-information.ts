import { groupBy, minBy } from "@diag/stats";
import type { CodeIndex } from "../../model/code-index.ts";
import { classify } from "../../model/isa.ts";
import { percent } from "../../model/number-text.ts";
import { pickFrame } from "../../model/source-chain.ts";
import type { CaptureRule } from "../rule.ts";

// Real kernels with usable line tables have up to two thirds of their rows on one line. A tiny one may be one line.
// But the line that opens or ends the kernel does no work: what maps to it has no line of its own.
const COARSE_LINES = { share: 0.8, shareOfOwnLine: 0.4, minRows: 50 };

/** `no_source_lines`: the code was built without line tables. */
export const noSourceLines: CaptureRule = {
  code: "no_source_lines",
  appliesTo: ["waves", "samples"],
  check({ code }, kernelRows) {
    if (dominantLine(code, kernelRows)?.line !== "") return undefined;
    return "The code has no source lines. Build it with -g or -gline-tables-only.";
  },
};

/** `coarse_lines`: one source line has 80% of the code, or the kernel's own line has 40%. */
export const coarseLines: CaptureRule = {
  code: "coarse_lines",
  appliesTo: ["waves", "samples"],
  check({ code }, kernelRows) {
    const dominant = dominantLine(code, kernelRows);
    if (!dominant?.line || kernelRows.length < COARSE_LINES.minRows) return undefined;
    return (
      `The line information is coarse: ${percent(dominant.share)} of the instructions map to ${dominant.line}. ` +
      "Go by instruction rather than by source line, or build with finer debug information."
    );
  },
};

function dominantLine(code: CodeIndex, kernelRows: readonly number[]): { line: string; share: number } | undefined {
  const rowsByLine = groupBy(kernelRows, (row) => pickFrame(code.rows[row]?.source ?? null, "innermost"));
  const [line, rows = []] = minBy(rowsByLine, ([, { length }]) => -length) ?? [];
  const isKernelsOwn =
    line && rows.some((row) => row === kernelRows[0] || classify(code.rows[row]?.isa ?? "") === "end");
  const share = isKernelsOwn ? COARSE_LINES.shareOfOwnLine : COARSE_LINES.share;
  if (line === undefined || rows.length < share * kernelRows.length) return undefined;
  return { line, share: rows.length / kernelRows.length };
}
