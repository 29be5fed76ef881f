import { formatRanges, formatTable, inert, palette, type TextOptions } from "@diag/terminal";
import type { Comparison, Tables } from "../model/comparison.ts";
import { formatNumber } from "../model/format-number.ts";
import { SIDES } from "../model/pair.ts";
import { labeller, type SideResult, type TensorResult } from "../model/tensor-result.ts";
import { formatShape } from "../model/view.ts";
import { answerOf, coverageLines, laterWarnings } from "./wording.ts";

const MAX_ROWS = 10;
const LEAD_IN_ROWS = 2;

/** The options of `formatComparison`. */
export interface FormatOptions extends TextOptions {
  /** "normal" fits a screen, "minimal" has a line per tensor, and "verbose" all that is known of each. */
  readonly verbosity?: "minimal" | "normal" | "verbose" | undefined;
}

/**
 * A comparison as text: the answer, the evidence, and what was covered.
 *
 * @example
 * console.log(formatComparison(await compareDumps("baseline", "target")));
 */
export function formatComparison(
  comparison: Comparison,
  { verbosity = "normal", ...text }: FormatOptions = {},
): string {
  const colors = palette(text);
  const { tone, sentence, evidence } = answerOf(comparison);
  const { tensors } = comparison;
  const label = labeller(tensors);
  const shown = verbosity === "normal" ? highlights(comparison) : tensors;
  const [heading = "", ...rows] = formatTable(
    [
      { title: "status" },
      { title: "tensor", maxWidth: 100 },
      { title: "rel_diff", align: "right" },
      { title: "max_abs", align: "right" },
      { title: "", maxWidth: verbosity === "normal" ? 200 : Infinity },
    ],
    shown.map((tensor) => [
      tensor.status,
      label(tensor),
      formatNumber(tensor.relDiff ?? ""),
      formatNumber(tensor.maxAbsDiff ?? ""),
      comparison.weights && tensor.divergence
        ? tensor.reason === "threshold"
          ? "changed"
          : (tensor.message ?? "")
        : remarkOn(tensor),
    ]),
  );
  const paint = { passed: colors.faint, failed: colors.bad, skipped: colors.doubt, errored: colors.bad };
  const table = shown.flatMap((tensor, index) => [
    paint[tensor.status](rows[index] ?? ""),
    ...(verbosity === "verbose" ? detailsOf(tensor).map((line) => `    ${inert(line)}`) : []),
  ]);
  const unlisted = tensors.filter(isOpen).length - shown.filter(isOpen).length;
  const sections = [
    [colors[tone](inert(sentence)), ...evidence.map(inert)],
    ...(verbosity === "verbose" ? SIDES.flatMap((side) => tablesOf(side, comparison.setup[side].tables)) : []),
    shown.length === 0
      ? []
      : [
          colors.strong(heading),
          ...table,
          ...(unlisted > 0 ? [`and ${unlisted} more that did not pass; --verbosity minimal lists every tensor`] : []),
        ],
    coverageLines(comparison),
    laterWarnings(comparison).map(({ message }) => colors.doubt(`Warning: ${inert(message)}`)),
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}

function isOpen({ status, coveredBy }: TensorResult): boolean {
  return status !== "passed" && coveredBy === undefined;
}

/** The first divergence with what leads up to it, then other faults, then followers. If all passed, the largest error. */
function highlights({ tensors, firstDivergent }: Comparison): TensorResult[] {
  const first = firstDivergent?.index;
  const leadIn =
    first === undefined
      ? []
      : tensors
          .slice(0, first + 1)
          .filter(({ coveredBy }) => coveredBy === undefined)
          .slice(-1 - LEAD_IN_ROWS);
  const faults = tensors.filter(({ status, divergence }) => status === "errored" || divergence === "separate");
  const rest = ["failed", "skipped"].flatMap((status) =>
    tensors.filter((tensor) => tensor.status === status && isOpen(tensor)),
  );
  const chosen = new Set([...new Set([...leadIn, ...faults, ...rest])].slice(0, MAX_ROWS));
  if (chosen.size > 0) return tensors.filter((tensor) => chosen.has(tensor));
  return tensors
    .filter(({ relDiff }) => Number(relDiff) > 0)
    .sort((a, b) => Number(b.relDiff) - Number(a.relDiff))
    .slice(0, 1);
}

function remarkOn({ divergence, reason, failingTokens, excused, message = "" }: TensorResult): string {
  if (excused) return excused;
  const role = divergence === "first" ? "<- first" : divergence === "downstream" ? "follows" : "";
  if (failingTokens)
    return [role, `${failingTokens.count} of ${failingTokens.of} tokens fail`].filter(Boolean).join(": ");
  const saysMore = reason !== "threshold" && !(reason === "non_finite" && divergence === "downstream");
  return [role, saysMore ? message : ""].filter(Boolean).join(": ");
}

function detailsOf(tensor: TensorResult): string[] {
  const { maxAt, downcast, replicaChecks = [] } = tensor;
  const worst =
    maxAt && `at ${formatShape(maxAt.coord)}: ${formatNumber(maxAt.baseline)} against ${formatNumber(maxAt.target)}`;
  const lines = [
    ...SIDES.flatMap((side) => sideLines(side, tensor[side])),
    maxAt && `${tensor.predicate}; mean_abs ${formatNumber(tensor.meanAbsDiff ?? "")}; largest ${worst}`,
    tensor.absDiffPercentiles && `abs diff percentiles: ${listNumbers(tensor.absDiffPercentiles)}`,
    downcast &&
      `both as bfloat16: rel_diff ${formatNumber(downcast.relDiff)}, max_abs ${formatNumber(downcast.maxAbsDiff)}`,
    replicaChecks.length > 0 &&
      `copies: ${replicaChecks.filter(({ passed }) => passed).length} of ${replicaChecks.length} agree`,
    ...(tensor.warnings ?? []).map(({ message }) => message),
  ];
  return lines.filter((line) => typeof line === "string");
}

function sideLines(name: string, side: SideResult | undefined): string[] {
  if (!side) return [];
  const what =
    side.value ??
    (side.shape ? `${side.dtype} ${formatShape(side.shape)}${side.dims ? ` "${side.dims}"` : ""}` : "not read");
  const { percentiles, ...statistics } = side.statistics ?? { percentiles: undefined };
  const operations =
    side.plans?.[0]?.sub_plans.map(({ plan }) => [plan.params.op, plan.axis].filter(Boolean).join(" ")) ?? [];
  const more = [
    listNumbers(statistics),
    percentiles && `percentiles: ${listNumbers(percentiles)}`,
    operations.join(", then "),
    ...(side.sample?.split("\n") ?? []),
  ];
  return [
    `${name}: ${what}, rank ${formatRanges(side.ranks)}, step ${formatRanges(side.steps)}`,
    ...more.filter(Boolean).map((line) => `  ${line}`),
  ];
}

function listNumbers(numbers: Readonly<Record<string, number | string>>): string {
  return Object.entries(numbers)
    .map(([key, value]) => `${key}=${formatNumber(value)}`)
    .join(" ");
}

function tablesOf(side: string, tables: Tables | undefined): string[][] {
  return Object.entries(tables ?? {}).map(([name, rows]) => {
    const titles = Object.keys(rows[0] ?? {});
    const cells = rows.map((row) => Object.values(row).map((cell) => String(cell ?? "")));
    return [
      `${side} ${name === "ranks" ? "ranks" : "tokens"}`,
      ...formatTable(
        titles.map((title) => ({ title, maxWidth: 80 })),
        cells,
      ),
    ];
  });
}
