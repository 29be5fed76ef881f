import { groupBy } from "@diag/stats";
import { count, listSome } from "@diag/terminal";
import { whole } from "../model/number-text.ts";
import { type RunReport, spanOf } from "../model/report.ts";
import { numberColumn, type TextTable } from "./hotspot-tables.ts";

// Up to this many runs, a line for each is as quick to read.
const FEW_RUNS = 8;

/** A line for each kernel, the costliest first, where many runs repeat kernels. */
export function kernelTable(runs: readonly RunReport[]): TextTable | undefined {
  const byKernel = groupBy(runs, (run) => listSome(run.demangledKernels ?? run.kernels, 1) || "(unknown)");
  if (runs.length <= FEW_RUNS || byKernel.size === runs.length) return undefined;
  const cyclesOf = (group: readonly RunReport[]): number => group.reduce((sum, run) => sum + spanOf(run), 0);
  const rows = [...byKernel]
    .sort(([, a], [, b]) => cyclesOf(b) - cyclesOf(a))
    .map(([kernel, group]) => {
      const longest = group.reduce((most, run) => (spanOf(run) > spanOf(most) ? run : most));
      return [kernel, whole(group.length), whole(cyclesOf(group)), tallyVerdicts(group), longest.name];
    });
  return {
    title: `${count(runs.length, "run")} of ${count(byKernel.size, "kernel")}. Choose one with --kernel, --dispatch or --run to see its hotspots.`,
    columns: [
      { title: "kernel", maxWidth: 30 },
      numberColumn("runs"),
      numberColumn("cycles"),
      { title: "verdicts" },
      { title: "longest run" },
    ],
    rows,
  };
}

function tallyVerdicts(runs: readonly RunReport[]): string {
  const tally = groupBy(
    runs,
    ({ verdict: { finding, bound, gaps } }) =>
      `${(finding ?? bound).replace("_", " ")}${gaps?.length ? " (incomplete)" : ""}`,
  );
  return [...tally].map(([verdict, { length }]) => `${length} ${verdict}`).join(", ");
}
