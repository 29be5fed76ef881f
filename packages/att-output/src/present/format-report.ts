import { count, inert, listSome, type Palette, palette, shorten, type TextOptions } from "@diag/terminal";
import type { Report, RunReport } from "../model/report.ts";
import { blameTable } from "./blame-table.ts";
import { hotspotTable, unmatchedTable } from "./hotspot-tables.ts";
import { kernelTable } from "./kernel-table.ts";
import { shapeFacts } from "./shape-facts.ts";
import { joinSections, limitRuns, runWarningLines, tableLines, unreadLines, warningLines } from "./text-layout.ts";

/** The options of `formatReport`. */
export interface ReportTextOptions extends TextOptions {
  /** What the table of hotspots lists. Default: `"instruction"`. */
  readonly by?: "instruction" | "source" | "loop" | "category" | undefined;
  /** How many rows it has. Default: 8. */
  readonly top?: number | undefined;
}

const PLACES_TO_FIX = 3;

/**
 * A report as one screen of text. Several runs get a line each.
 *
 * @example
 * console.log(formatReport(await reportTrace("capture"), { by: "source" }));
 */
export function formatReport({ runs, warnings }: Report, options: ReportTextOptions = {}): string {
  const paint = palette(options);
  const [run, another] = runs;
  if (!run || another) return formatRuns({ runs, warnings }, paint);
  const { verdict } = run;
  return joinSections(
    [
      paint.strong((verdict.bound === "undecided" ? paint.doubt : String)(verdict.sentence)),
      ...unreadLines(warnings, paint),
      (verdict.gaps?.length ? paint.doubt : paint.faint)(`${describeKernels(run)}. ${verdict.coverage}`),
      ...(verdict.ceiling ? [verdict.ceiling.sentence] : []),
    ],
    tableLines(blameTable(run, PLACES_TO_FIX), paint),
    tableLines(hotspotTable(run, options.by ?? "instruction", options.top ?? 8), paint),
    run.totals.unmatched > run.cost.hits ? tableLines(unmatchedTable(run), paint) : [],
    shapeFacts(run).map(([label, text]) => `${paint.strong(label.padEnd(6))}  ${text}`),
    verdict.advice.map((advice) => `${paint.good("Try:")} ${inert(advice)}`),
    warningLines([...warnings, ...run.warnings], paint),
  );
}

export function describeKernels(run: RunReport): string {
  const { name, target, demangledKernels: kernels = run.kernels } = run;
  return `${shorten(inert(listSome(kernels, 2) || name), 60)} on ${inert(target)}`;
}

/** For a list of runs, which has no room for the figures or the coverage. */
export function briefVerdict({ bound, sentence, ceiling, gaps = [] }: RunReport["verdict"]): string {
  if (bound === "undecided") return sentence.replace(/\. .*/s, ".");
  const notes = [
    ceiling?.isNearLimit && "near its limit",
    sentence.includes("grid is too small") && "too small a grid",
  ];
  return `${gaps.length > 0 ? "Incomplete. " : ""}${[sentence.split(":")[0], ...notes].filter(Boolean).join("; ")}`;
}

function formatRuns({ runs, warnings }: Omit<Report, "schema">, paint: Palette): string {
  const rows = runs.map((run) => [
    run.name,
    listSome(run.demangledKernels ?? run.kernels, 1),
    briefVerdict(run.verdict),
  ]);
  const columns = [{ title: "run" }, { title: "kernel", maxWidth: 30 }, { title: "verdict" }];
  const title = `${count(runs.length, "run")}. Choose one with --kernel, --dispatch or --run to see its hotspots.`;
  return joinSections(
    [...unreadLines(warnings, paint), ...limitRuns(tableLines(kernelTable(runs) ?? { title, columns, rows }, paint))],
    [...warningLines(warnings, paint), ...runWarningLines(runs, paint)],
  );
}
