// Whether check finds the faults that are planted in real training runs, and none in sound ones: faults.ts [SEED] [FOLDER].
// Runs that are already in FOLDER are not trained again.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { peerPython } from "@diag/testing/benchmarks";
import { trainAndCheck } from "./training/outcomes.ts";

const [seed = "0", kept] = process.argv.slice(2);
const folder = kept ?? mkdtempSync(join(tmpdir(), "diag-faults-"));
const outcomes = await trainAndCheck(peerPython(), folder, ["--seed", seed]);
if (kept === undefined) rmSync(folder, { recursive: true });

for (const { name, isRight, check } of outcomes)
  console.log(`${isRight ? "ok  " : "MISS"} ${name}: ${check.summary?.slice(0, 150)}`);
const share = (isFaulty: boolean): string => {
  const own = outcomes.filter(({ faultStep }) => (faultStep !== null) === isFaulty);
  return `${own.filter(({ isRight }) => isRight).length} of ${own.length}`;
};
console.log(`Faults found within two saves of the step where they were planted: ${share(true)} (target: 90%).`);
console.log(`Sound runs with an all-clear: ${share(false)} (target: all).`);
