import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export interface Measurement {
  readonly wallSeconds: number;
  readonly cpuSeconds: number;
  readonly peakMegabytes: number;
  readonly output: string;
}

export function inPackage(path: string): string {
  return fileURLToPath(new URL(`../${path}`, import.meta.url));
}

/** A folder that is removed when the benchmark ends. */
export const scratch = mkdtempSync(join(tmpdir(), "diag-flight-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

/** Measures a whole process with GNU time. */
export function measure(command: readonly string[]): Measurement {
  const report = join(scratch, "time.txt");
  const { stdout, error } = spawnSync("time", ["-f", "%e %U %S %M", "-o", report, ...command], {
    encoding: "utf8",
    maxBuffer: 2 ** 30,
  });
  if (error) throw error;
  const [wallSeconds = 0, user = 0, system = 0, kibibytes = 0] = readFileSync(report, "utf8")
    .trim()
    .split(/\s+/)
    .slice(-4)
    .map(Number);
  return { wallSeconds, cpuSeconds: user + system, peakMegabytes: (kibibytes * 1024) / 1e6, output: stdout };
}

/** Measures the bundled CLI, and fails unless it names the right culprits. */
export function measureVerdict(args: readonly string[], culpritRanks: readonly number[]): Measurement {
  const measurement = measure([process.execPath, inPackage("../../dist/diag.js"), "flight", ...args, "--json"]);
  const found: number[] = JSON.parse(measurement.output).culpritRanks;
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
  if (!existsSync(truth)) spawnSync("python3", [inPackage("bench/synth.py"), folder, ...flags], { stdio: "inherit" });
  return { dumps: join(folder, "dumps"), culpritRanks: JSON.parse(readFileSync(truth, "utf8")).culprit_ranks };
}

export function describe({ wallSeconds, cpuSeconds, peakMegabytes }: Measurement): string {
  return `${wallSeconds.toFixed(2)} s wall, ${cpuSeconds.toFixed(2)} s CPU, ${peakMegabytes.toFixed(0)} MB`;
}

export function printTarget(figure: string, target: string, isMet: boolean): void {
  console.log(`  ${figure} (target: ${target}) ${isMet ? "met" : "MISSED"}`);
}
