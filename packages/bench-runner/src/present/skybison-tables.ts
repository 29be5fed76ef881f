import { DiagError } from "@diag/calls";
import { at } from "@diag/stats";
import { METRIC, perfEventUnit } from "../model/metric.ts";
import { mean } from "../model/moments.ts";
import { plainText } from "./markdown.ts";
import { groupDigits } from "./quantities.ts";
import { compareText, type SkybisonRow } from "./skybison-rows.ts";

/** The original's default output. Cells go by key, so a row that lacks one leaves a blank. */
export function resultTable(rows: readonly SkybisonRow[]): string {
  const keys = keysOf(rows);
  const formats = keys.map((key) => cellFormat(key, rows));
  const cells = lastBenchmarkFirst(rows).map((row) => keys.map((key, column) => formats[column]?.(row[key]) ?? ""));
  return paddedTable(keys.map(plainText), cells);
}

/** Every interpreter against the last, in percent. Rises are bold. */
export function deltaTable(rows: readonly SkybisonRow[]): string {
  const last = rows.at(-1)?.interpreter;
  const keys = keysOf(rows).filter((key) => rows.some((row) => typeof row[key] === "number"));
  const cells = lastBenchmarkFirst(rows)
    .filter(({ interpreter }) => interpreter !== last)
    .map((old) => {
      const now = rows.find(({ benchmark, interpreter }) => benchmark === old.benchmark && interpreter === last);
      const changes = keys.map((key) => percentChange(old[key], now?.[key]));
      return [plainText(old.benchmark), plainText(`${old.interpreter} vs ${last}`), ...changes.map(deltaCell)];
    });
  return paddedTable(["benchmark", "compare", ...keys.map(plainText)], cells);
}

/**
 * The original's comment for a pull request, from instruction counts. It takes `python_base`, `python_new` and
 * `fbcode-cpython` by name, and otherwise the first interpreter as the base and the last as the new one.
 */
export function pullRequestReport(rows: readonly SkybisonRow[], interpreters: readonly string[]): string {
  const key = METRIC.callgrindInstructions;
  const countsOf = (name: string | undefined): Map<string, number> =>
    new Map(
      rows.flatMap((row) =>
        row.interpreter === name && typeof row[key] === "number" ? [[row.benchmark, row[key]]] : [],
      ),
    );
  const base = countsOf(interpreters.includes("python_base") ? "python_base" : interpreters[0]);
  const now = countsOf(interpreters.includes("python_new") ? "python_new" : interpreters.at(-1));
  const cpython = countsOf("fbcode-cpython");
  const changesFrom = (old: Map<string, number>): [string, number][] =>
    [...now].flatMap(([benchmark, value]): [string, number][] => {
      const change = percentChange(old.get(benchmark), value);
      return change === undefined ? [] : [[benchmark, change]];
    });

  const ranked = changesFrom(base).sort((a, b) => a[1] - b[1]);
  const [best, worst] = [ranked[0], ranked.at(-1)];
  if (!best || !worst || interpreters.length < 2) {
    throw new DiagError("invalid_option", "the pull-request report needs callgrind's counts for two interpreters");
  }
  const percent = (change: number): string => `${change.toFixed(1)}%`;
  const named = ([benchmark, change]: [string, number]): string => `${plainText(benchmark)} ${percent(change)}`;
  const whole = (value: number): string => groupDigits(value, 0);
  const section = (title: string, entries: Iterable<[string, number]>, format: (value: number) => string): string => {
    const lines = [...entries].map(([benchmark, value]) => `| ${plainText(benchmark)} | ${format(value)} |\n`);
    return lines.length > 0 ? `\n# ${title}\n\n| benchmark | ${key} |\n| :----- | -----: |\n${lines.join("")}` : "";
  };
  return [
    "# Summary\n\n| Metric | Average | Best | Worst | Notes |\n| :----- | :----- | :----- | :----- | :----- |\n",
    `| ${key} | **${percent(mean(ranked.map(([, change]) => change)))}** | ${named(best)} | ${named(worst)} | typically < 0.2% noise |\n`,
    "\n<details><summary>Benchmark details</summary>\n",
    section("Base vs. New", changesFrom(base), percent),
    section("CPython vs New", changesFrom(cpython), percent),
    section("Base", base, whole),
    section("New", now, whole),
    section("CPython", cpython, whole),
    "\n</details>\n",
  ].join("");
}

function keysOf(rows: readonly SkybisonRow[]): string[] {
  const keys = [...new Set(rows.flatMap((row) => Object.keys(row)))];
  return keys.sort((a, b) => Number(a === "error") - Number(b === "error"));
}

function lastBenchmarkFirst(rows: readonly SkybisonRow[]): SkybisonRow[] {
  return rows.toSorted((a, b) => compareText(b.benchmark, a.benchmark));
}

/** Fractions get the original's two places. Where that would print one as 0.00, the column shows three digits of each. */
function cellFormat(key: string, rows: readonly SkybisonRow[]): (cell: string | number | undefined) => string {
  const values = rows.map((row) => row[key]).filter((value) => typeof value === "number");
  const isFraction = perfEventUnit(key) === "milliseconds" || values.some((value) => !Number.isInteger(value));
  const wouldVanish = values.some((value) => value > 0 && value < 0.005);
  return (cell = "") => {
    if (typeof cell === "string") return plainText(cell);
    const places = wouldVanish && cell > 0 ? Math.min(20, 2 - Math.floor(Math.log10(cell))) : 2;
    return groupDigits(cell, isFraction ? Math.max(2, places) : 0);
  };
}

function percentChange(old: unknown, now: unknown): number | undefined {
  return typeof old === "number" && typeof now === "number" && old !== 0 ? (now / old - 1) * 100 : undefined;
}

function deltaCell(change: number | undefined): string {
  if (change === undefined) return "";
  const text = `${change.toFixed(2).replace(/0$/, "")}%`;
  return change >= 0 ? `**${text}**` : text;
}

function paddedTable(titles: readonly string[], rows: readonly (readonly string[])[]): string {
  const widths = titles.map(
    (title, column) => 2 + rows.reduce((most, row) => Math.max(most, at(row, column).length), title.length),
  );
  const line = (cells: readonly string[]): string =>
    `|${cells.map((cell, column) => cell.padEnd(at(widths, column))).join("|")}|\n`;
  return [titles, widths.map((width) => "-".repeat(width)), ...rows].map(line).join("");
}
