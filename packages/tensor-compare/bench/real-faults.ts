// node bench/real-faults.ts [SEED]: faults planted in real architectures, and healthy pairs. Needs `transformers`.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { formatTable } from "@diag/terminal";
import { peerPython } from "@diag/testing/benchmarks";
import { makePairs, type Outcome, score } from "./real-faults/score.ts";

const dir = mkdtempSync(join(tmpdir(), "diag-real-faults-"));
const outcomes: Outcome[] = [];
try {
  for (const pair of await makePairs(peerPython(), dir, Number(process.argv[2] ?? 1))) outcomes.push(await score(pair));
} finally {
  rmSync(dir, { recursive: true });
}

const isMiss = (outcome: Outcome): boolean =>
  outcome.first === null
    ? outcome.alarm
    : !outcome.rightTensor || (outcome.kinds.length > 0 ? !outcome.rightKind : outcome.wrongKind);
const rows = outcomes.map((one) => [one.name, one.found ?? "", one.kind ?? "", isMiss(one) ? "MISS" : ""]);
console.log(
  formatTable(
    ["pair", "first divergence", "kind", ""].map((title) => ({ title })),
    rows,
  ).join("\n"),
);

function report(what: string, among: readonly Outcome[], key: keyof Outcome, target: string): void {
  console.log(`${what}: ${among.filter((outcome) => outcome[key]).length} of ${among.length} (target: ${target})`);
}
const faults = outcomes.filter(({ first }) => first !== null);
report("from public reports", faults, "report", "30");
report("right first tensor", faults, "rightTensor", "95%");
report("right kind", faults, "rightKind", "70%");
report("wrong kind", faults, "wrongKind", "under 3%");
report(
  "false alarms",
  outcomes.filter(({ first }) => first === null),
  "alarm",
  "none",
);
