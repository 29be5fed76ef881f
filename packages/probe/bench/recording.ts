// How long a step blocks the trainer, and how long its encoding takes, beside Pillow and imageio.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { BENCH_NODE, BUNDLE, peerPython } from "@diag/testing/benchmarks";

const STEPS = 10;
const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "diag-recording-"));

function meanBlockedSeconds(who: "ours" | "peer"): number {
  const env = { ...process.env, PYTHONPATH: here("../assets") };
  const output = execFileSync(peerPython(), ["-B", here("one_step.py"), who, join(scratch, who), String(STEPS)], {
    env,
  });
  const seconds: number[] = JSON.parse(String(output));
  return seconds.reduce((sum, one) => sum + one) / STEPS;
}

const [peer, blocked] = [meanBlockedSeconds("peer"), meanBlockedSeconds("ours")];
const startMs = performance.now();
execFileSync(BENCH_NODE, [BUNDLE, "probe", "encode", join(scratch, "ours")]);
const encoding = (performance.now() - startMs) / 1000 / STEPS;
rmSync(scratch, { recursive: true });

const beside = (seconds: number): string =>
  `${(1000 * seconds).toFixed(0)} ms, ${(seconds / peer).toFixed(3)} of the peer's`;
console.log(
  `A step of 8 pictures and a 48-frame clip at 512x512, mean of ${STEPS}. Pillow and imageio: ${(1000 * peer).toFixed(0)} ms.`,
);
console.log(`The trainer is blocked for ${beside(blocked)} (target: at most 0.1).`);
console.log(`diag probe encode, whole process, takes ${beside(encoding)} (target: under 1).`);
