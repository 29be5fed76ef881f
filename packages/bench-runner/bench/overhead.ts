// The time and the memory that we report, beside hyperfine's and GNU time's.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { BENCH_NODE, BUNDLE } from "@diag/testing/benchmarks";
import { benchReportSchema, timeCommands } from "../src/index.ts";
import { mean } from "../src/model/moments.ts";

const [TURNS, RUNS] = [15, "100"];

const scratch = mkdtempSync(join(tmpdir(), "diag-overhead-"));
const [ours, theirs]: [number[], number[]] = [[], []];
for (let turn = 0; turn < TURNS; turn++) {
  const output = execFileSync(BENCH_NODE, [BUNDLE, "bench", "exec", "true", "--runs", RUNS, "--json"], {
    encoding: "utf8",
  });
  ours.push(...benchReportSchema.parse(JSON.parse(output)).results.flatMap(({ wallSeconds }) => wallSeconds));
  execFileSync("hyperfine", ["-N", "true", "--runs", RUNS, "--export-json", join(scratch, "times")], {
    stdio: "ignore",
  });
  theirs.push(...JSON.parse(readFileSync(join(scratch, "times"), "utf8")).results[0].times);
}
rmSync(scratch, { recursive: true });
for (const [name, typical] of Object.entries({ mean })) {
  const [our, their] = [ours, theirs].map((times) => (1e6 * typical(times)).toFixed(0));
  const offPercent = 100 * (typical(ours) / typical(theirs) - 1);
  console.log(
    `true, ${name} of ${ours.length} runs: ours ${our} µs, hyperfine -N ${their} µs: ${offPercent.toFixed(1)}% (target: within 15%)`,
  );
}

async function compareMemory(): Promise<void> {
  for (const command of ["true", "dd if=/dev/zero of=/dev/null bs=64M count=1 status=none"]) {
    const gnuBytes = 1024 * Number(spawnSync("time", ["-f", "%M", ...command.split(" ")], { encoding: "utf8" }).stderr);
    const ourBytes = Number((await timeCommands({ commands: [command], runs: 3 })).results[0]?.peakRssBytes);
    const [caller, our, gnu] = [process.memoryUsage.rss(), ourBytes, gnuBytes].map((bytes) => (bytes / 1e6).toFixed(1));
    console.log(
      `${command.split(" ")[0]}, from a caller of ${caller} MB: ours ${our} MB, GNU time ${gnu} MB (target: within 2 MB)`,
    );
  }
}
await compareMemory();
const ballast = Buffer.alloc(500e6, 1);
await compareMemory();
ballast.fill(0);
