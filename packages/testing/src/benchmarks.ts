import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { programPath } from "./real-parts.ts";

/** The Node that benchmarks measure: the one that DIAG_BENCH_NODE names, or else this one. */
export const BENCH_NODE = process.env.DIAG_BENCH_NODE ?? process.execPath;
export const BUNDLE = fileURLToPath(new URL("../../../dist/diag.js", import.meta.url));

/** The Python of the peers, which is the first on PATH that has PyTorch. */
export const peerPython = (): string => programPath("torch");

export interface ProcessCost {
  readonly wallSeconds: number;
  readonly cpuSeconds: number;
  readonly peakMegabytes: number;
  readonly stdout: string;
}

/** Measures a whole process with GNU time. It fails on any exit code but the `accepted` ones. */
export function measureProcess(command: readonly string[], accepted: readonly number[] = [0]): ProcessCost {
  const { status, stdout, stderr, error } = spawnSync("time", ["-f", "\n%e %U %S %M", ...command], {
    encoding: "utf8",
    maxBuffer: 2 ** 30,
  });
  if (error) throw error;
  if (!accepted.includes(status ?? -1)) throw new Error(`${command.join(" ")} exited with ${status}:\n${stderr}`);
  const figures = stderr.trim().split("\n").at(-1) ?? "";
  const [wallSeconds = NaN, user = NaN, system = NaN, kibibytes = NaN] = figures.split(" ").map(Number);
  return { wallSeconds, cpuSeconds: user + system, peakMegabytes: (kibibytes * 1024) / 1e6, stdout };
}

/** Measures the bundled CLI, for which a finding is no failure. */
export function measureDiag(...args: string[]): ProcessCost {
  return measureProcess([BENCH_NODE, BUNDLE, ...args], [0, 1]);
}

export function describeCost({ wallSeconds, cpuSeconds, peakMegabytes }: ProcessCost): string {
  return `${wallSeconds.toFixed(2)} s wall, ${cpuSeconds.toFixed(2)} s CPU, ${peakMegabytes.toFixed(0)} MB`;
}
