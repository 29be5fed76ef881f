// node bench/accuracy.ts [SEED]: how often planted faults are found and named. Needs a python3 with PyTorch.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { groupBy } from "@diag/stats";
import { formatTable } from "@diag/terminal";
import { peerPython } from "@diag/testing/benchmarks";
import { isKnownKind, isWrongKind, type Outcome, scoreFaults } from "./score-faults.ts";

const dir = mkdtempSync(join(tmpdir(), "diag-faults-"));
const outcomes = await scoreFaults(peerPython(), dir, 500, 200, Number(process.argv[2] ?? 1)).finally(() =>
  rmSync(dir, { recursive: true }),
);

const faults = outcomes.filter(({ planted }) => planted !== null);
const isRightKind = ({ planted, named }: Outcome): boolean => planted === named;
const rows = [...groupBy(faults, ({ planted }) => planted ?? "")].map(([planted, group]) => [
  planted,
  ...[
    group,
    group.filter(({ rightTensor }) => rightTensor),
    group.filter(isRightKind),
    group.filter(({ named }) => named === "unexplained"),
  ].map(({ length }) => String(length)),
  [...groupBy(group.filter(isWrongKind), ({ named }) => named)]
    .map(([named, { length }]) => `${length} ${named}`)
    .join(", "),
]);
const titles = ["planted", "runs", "right tensor", "right kind", "unexplained", "wrong kind"];
console.log(
  formatTable(
    titles.map((title) => ({ title })),
    rows,
  ).join("\n"),
);

function report(what: string, among: readonly Outcome[], holds: (outcome: Outcome) => boolean, target: string): void {
  const amount = among.filter(holds).length;
  console.log(
    `${what}: ${amount} of ${among.length}, ${((100 * amount) / among.length).toFixed(1)}% (target: ${target})`,
  );
}
report("right tensor", faults, ({ rightTensor }) => rightTensor, "at least 99%");
report("right kind, of the known kinds", faults.filter(isKnownKind), isRightKind, "at least 95%");
report("wrong kind", faults, isWrongKind, "under 1%");
report(
  "alarms on clean runs",
  outcomes.filter(({ planted }) => planted === null),
  ({ alarm }) => alarm,
  "none",
);
