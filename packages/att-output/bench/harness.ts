import { execFileSync } from "node:child_process";
import {
  appendFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { measureDiag, type ProcessCost, peerPython } from "@diag/testing/benchmarks";

const fromRoot = (path: string): string => fileURLToPath(new URL(`../../../${path}`, import.meta.url));

/** Below 1, shrinks the large inputs for a quick look. */
export const SCALE = Number(process.env.DIAG_BENCH_SCALE ?? 1);
export const dataPath = (path: string): string => fromRoot(`../shared/att-output/data/${path}`);
export const LARGE_CASE = dataPath("raw-traces/gfx1200-gemm-large");
export const LARGE_INSTRUCTIONS = 985_472;

export const scratch = mkdtempSync(join(tmpdir(), "diag-att-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

export const diag = (...args: string[]): ProcessCost => measureDiag("att", ...args);

export function python(task: "dumps" | "load", dir: string): Pick<ProcessCost, "wallSeconds" | "cpuSeconds"> {
  return JSON.parse(
    execFileSync(peerPython(), [fileURLToPath(new URL("peer.py", import.meta.url)), task, dir], { encoding: "utf8" }),
  );
}

/** A folder of raw traces in which the large case runs `times` times, one after another. */
export function repeatLargeCase(times: number): string {
  const dir = join(scratch, `raw-${times}`);
  mkdirSync(dir);
  for (const name of readdirSync(join(LARGE_CASE, "raw")).filter((file) => file.endsWith(".att"))) {
    const bytes = readFileSync(join(LARGE_CASE, "raw", name));
    writeFileSync(join(dir, name), bytes);
    // The padding lets a token that is cut off at the end of one copy finish before the next.
    for (let copy = 1; copy < times; copy++) appendFileSync(join(dir, name), Buffer.concat([Buffer.alloc(16), bytes]));
  }
  return dir;
}

export function bytesIn(dir: string): number {
  return readdirSync(dir).reduce((sum, name) => sum + statSync(join(dir, name)).size, 0);
}

export function show(name: string, figure: string, target?: { text: string; isMet: boolean }): void {
  const verdict = target ? `  (target: ${target.text}) ${target.isMet ? "met" : "MISSED"}` : "";
  process.stdout.write(`${name.padEnd(58)} ${figure}${verdict}\n`);
}
