// What it costs to leave the recorder on: long-run.ts [STEPS].
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describeCost, measureDiag, peerPython } from "@diag/testing/benchmarks";

const STEPS = process.argv[2] ?? "100000";
const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "diag-long-run-"));

function python(...args: string[]): string {
  const tensorboard = `${process.env.DIAG_TOOLS}/tensorboard/lib/python3.13/site-packages`;
  const env = { DIAG_TENSORBOARD_PATH: tensorboard, ...process.env, PYTHONPATH: here("../assets") };
  return execFileSync(peerPython(), ["-B", here("long_run.py"), ...args], { env, encoding: "utf8" });
}

try {
  const run = join(scratch, "run");
  python("record", run, STEPS, "500");
  console.log(
    `${STEPS} steps of 500 numbers: ${readdirSync(run, { recursive: true }).length} files and folders (target: under 1,000).`,
  );
  const cost = measureDiag("probe", "check", run);
  console.log(`Checked in ${describeCost(cost)} (target: under 20 s CPU and 300 MB). ${cost.stdout.split("\n")[0]}`);

  const blocked: Record<string, number> = JSON.parse(python("block", scratch));
  for (const [name, ms] of Object.entries(blocked))
    console.log(`100 numbers through ${name} block for ${ms.toFixed(3)} ms.`);

  const [plain, ratio]: [number, number] = JSON.parse(python("watch", join(scratch, "watched")));
  console.log(
    `A step takes ${plain.toFixed(1)} ms, and ${(100 * (ratio - 1)).toFixed(1)}% more when watched (target: under 3%).`,
  );
} finally {
  rmSync(scratch, { recursive: true });
}
