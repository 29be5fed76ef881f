import { at } from "@diag/stats";
import { classify } from "../../model/isa.ts";
import { heirsOfEnds } from "../../model/program-ends.ts";
import type { InstructionReport, RunReport, WaitReport } from "../../model/report.ts";
import type { Measurement } from "../capture/measure-run.ts";
import { deviationOf, sumOf } from "../statistics.ts";
import { samplesOf } from "./pc-samples.ts";

type CategoryName = InstructionReport["category"];

/** By the category of a token, for instructions whose text is unknown. */
const TOKEN_CATEGORIES: readonly CategoryName[] = [
  ...(["unknown", "smem", "salu", "vmem", "flat", "lds", "valu"] as const),
  ...(["branch", "branch", "wait", "control", "control", "bvh"] as const),
];

/** The instructions that ran, by row, and the waits among them. `loop` is left for the roll-up to fill in. */
export function describeInstructions(
  { log, lines, exposure }: Measurement,
  isSampled: boolean,
): { byRow: Map<number, InstructionReport>; waits: WaitReport[] } {
  const byRow = new Map<number, InstructionReport>();
  for (const [row, entry] of log.code.rows.entries()) {
    const { hits, latency, stall, idle, category } = log.counters.of(row);
    const sampled = isSampled ? samplesOf(log.code.document, entry) : { samples: 0 };
    if (hits === 0 && sampled.samples === 0) continue;
    const [hiddenIdle = 0, hiddenStall = 0, hiddenIssue = 0] = exposure.hidden.subarray(3 * row, 3 * row + 3);
    const hidden = hiddenIdle + hiddenStall + hiddenIssue;
    const exposed = latency + idle - hidden;
    const isaClass = classify(entry.isa);
    byRow.set(row, {
      line: lines.of(row),
      isa: entry.isa,
      source: entry.source ?? "",
      category: isaClass === "silent" ? (TOKEN_CATEGORIES[category] ?? "unknown") : isaClass,
      ...{ hits, latency, stall, idle, hidden, exposed, blamed: exposed, ...sampled },
      ...{ hiddenIdle, hiddenStall, hiddenIssue, charged: 0 },
      exposedSpread: deviationOf(log.totals.waves, exposed, at(exposure.exposedSquares, row)),
      loop: null,
    });
  }

  const waits: WaitReport[] = [];
  for (const [row, wait] of byRow) {
    const byOperation = exposure.charges.byWait[row];
    if (byOperation === undefined || wait.hits === 0) continue;
    const operations = [...byOperation].flatMap(([source, { times, cycles }]) => {
      const operation = byRow.get(source);
      if (!operation) return [];
      operation.charged += cycles;
      operation.blamed += cycles;
      wait.blamed -= cycles;
      return [{ line: operation.line, times, charged: cycles }];
    });
    operations.sort((a, b) => b.charged - a.charged || a.line - b.line);
    const uncharged = wait.exposed - sumOf(operations, ({ charged }) => charged);
    waits.push({ line: wait.line, exposed: wait.exposed, operations, uncharged });
  }
  blameStoresForEnds([...byRow.values()]);
  return { byRow, waits: waits.sort((a, b) => b.exposed - a.exposed) };
}

export function blameStoresForEnds(inOrder: readonly InstructionReport[]): void {
  for (const [end, heir] of heirsOfEnds(inOrder)) {
    heir.blamed += end.blamed;
    end.blamed = 0;
  }
}

export function describeUnmatched({ exposure }: Measurement): RunReport["unmatchedCategories"] {
  const byName = new Map<CategoryName, RunReport["unmatchedCategories"][number]>();
  for (const [token, hits] of exposure.unmatchedHits.entries()) {
    if (hits === 0) continue;
    const category = TOKEN_CATEGORIES[token] ?? "unknown";
    const sum = byName.get(category) ?? { hits: 0, exposed: 0 };
    byName.set(category, {
      category,
      hits: sum.hits + hits,
      exposed: sum.exposed + at(exposure.unmatchedExposed, token),
    });
  }
  return [...byName.values()].sort((a, b) => b.exposed - a.exposed);
}
