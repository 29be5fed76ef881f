// Time and memory at the usual size and at ten times that, for the commands that have no larger benchmark of their own.
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { timeCommands } from "@diag/bench-runner";
import { openRecorder, probe } from "@diag/probe";
import { formatBytes, formatTable, shellWords } from "@diag/terminal";
import { BENCH_NODE, BUNDLE } from "@diag/testing/benchmarks";

const scratch = mkdtempSync(join(tmpdir(), "diag-growth-"));

function writeResults(path: string, benchmarks: number): void {
  const times = (): number[] => Array.from({ length: 30 }, () => 1 + Math.random() / 10);
  const results = Array.from({ length: benchmarks }, (_, index) => ({ command: `b${index}`, times: times() }));
  writeFileSync(path, JSON.stringify({ results }));
}

/** Each makes its input of a size in a folder, and gives the arguments that read it. */
const JOBS: readonly [name: string, usualSize: number, prepare: (dir: string, size: number) => Promise<string[]>][] = [
  [
    "bench compare, benchmarks",
    500,
    async (dir, size) => {
      for (const side of ["a", "b"]) writeResults(join(dir, side), size);
      return ["bench", "compare", join(dir, "a"), join(dir, "b")];
    },
  ],
  [
    "bench history, files of 20 benchmarks",
    100,
    async (dir, size) => {
      for (let file = 0; file < size; file++) writeResults(join(dir, `${file}.json`), 20);
      return ["bench", "history", dir];
    },
  ],
  [
    "probe check, steps of 16 ranks",
    200,
    async (dir, size) => {
      for (let rank = 0; rank < 16; rank++) {
        const data = Uint8Array.from({ length: 1024 }, () => 255 * Math.random());
        const samples = probe({ dtype: "uint8", shape: [32, 32], data }, { kind: "image" });
        await (await openRecorder(dir, { rank })).save(0, { samples, loss: 1 });
      }
      for (let step = 1; step < size; step++)
        cpSync(join(dir, "train/step-0"), join(dir, `train/step-${step}`), { recursive: true });
      return ["probe", "check", dir];
    },
  ],
];

const rows: string[][] = [];
for (const [name, usualSize, prepare] of JOBS) {
  for (const size of [usualSize, 10 * usualSize]) {
    const dir = join(scratch, String(rows.length));
    mkdirSync(dir);
    const command = shellWords([BENCH_NODE, BUNDLE, ...(await prepare(dir, size))]);
    const [result] = (await timeCommands({ commands: [command], runs: 3 })).results;
    if (result?.status !== "ok") throw new Error(`${name}: ${result?.failure?.message}`);
    rows.push([
      name,
      String(size),
      `${result.metrics[0]?.median?.toFixed(2)} s`,
      formatBytes(Number(result.peakRssBytes)),
    ]);
  }
}
rmSync(scratch, { recursive: true });
console.log(
  formatTable(
    ["Command", "Size", "Wall time", "Peak memory"].map((title) => ({ title })),
    rows,
  ).join("\n"),
);
