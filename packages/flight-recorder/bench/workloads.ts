// Every kind of real job with every fault, judged from each kind of evidence. DIAG_BENCH_DATA keeps the evidence.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { peerPython } from "@diag/testing/benchmarks";
import { FAULTS, KINDS, RANKS, runWorkload, type Score, scoreOf } from "../test/support/workloads.ts";
import { printTarget, scratch } from "./measure.ts";

const views = ["logs", "stacks", "dumps", "all"] as const;
const rows: Score[][] = [];
console.log(["job", "fault", ...views].map((cell) => cell.padEnd(12)).join(""));
for (const [row, fault] of FAULTS.entries()) {
  for (const [column, kind] of KINDS.entries()) {
    const [outDir, culprit] = [
      join(process.env.DIAG_BENCH_DATA ?? scratch, `workload-${kind}-${fault}`),
      (row + column) % RANKS,
    ];
    const kept = existsSync(outDir) ? readdirSync(outDir).at(-1) : undefined;
    const folder = kept ? join(outDir, kept) : await runWorkload(peerPython(), outDir, kind, fault, culprit);
    const scores = await Promise.all(views.map((view) => scoreOf(folder, view, fault, culprit)));
    console.log([kind, fault, ...scores].map((cell) => cell.padEnd(12)).join(""));
    rows.push(scores);
  }
}
const wrong = rows.flat().filter((score) => score === "WRONG").length;
const exact = rows.filter((scores) => scores.at(-1) === "exact").length;
printTarget(`${wrong} sure and wrong`, "none", wrong === 0);
printTarget(`${exact} of ${rows.length} exact from all together`, "90%", exact >= 0.9 * rows.length);
