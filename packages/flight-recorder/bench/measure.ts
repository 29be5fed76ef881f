import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { measureDiag, type ProcessCost, peerPython } from "@diag/testing/benchmarks";

export function inPackage(path: string): string {
  return fileURLToPath(new URL(`../${path}`, import.meta.url));
}

/** A folder that is removed when the benchmark ends. */
export const scratch = mkdtempSync(join(tmpdir(), "diag-flight-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

/** Measures the bundled CLI, and fails unless it names the right culprits. */
export function measureVerdict(args: readonly string[], culpritRanks: readonly number[]): ProcessCost {
  const measurement = measureDiag("flight", ...args, "--json");
  const found: number[] = JSON.parse(measurement.stdout).culpritRanks;
  if (found.join() !== culpritRanks.join()) throw new Error(`expected the culprits [${culpritRanks}], not [${found}]`);
  return measurement;
}

/** Writes synthetic dumps, or takes those that an earlier run left in DIAG_BENCH_DATA. */
export function synthesise(
  ranks: number,
  entries: number,
  format: "pickle" | "json",
): { dumps: string; culpritRanks: number[] } {
  const folder = join(process.env.DIAG_BENCH_DATA ?? scratch, `flight-${ranks}x${entries}-${format}`);
  const truth = join(folder, "expected.json");
  const flags = ["--ranks", String(ranks), "--entries", String(entries), "--format", format];
  if (!existsSync(truth))
    spawnSync(peerPython(), [inPackage("bench/synth.py"), folder, ...flags], { stdio: "inherit" });
  return { dumps: join(folder, "dumps"), culpritRanks: JSON.parse(readFileSync(truth, "utf8")).culprit_ranks };
}

export function printTarget(figure: string, target: string, isMet: boolean): void {
  console.log(`  ${figure} (target: ${target}) ${isMet ? "met" : "MISSED"}`);
}
