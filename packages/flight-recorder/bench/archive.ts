// `diag flight analyze` on 1 GB of dumps in an archive, beside `tar xf` followed by the same analysis.
import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { median } from "@diag/stats";
import { measureProcess } from "@diag/testing/benchmarks";
import { measureVerdict, printTarget, scratch, synthesise } from "./measure.ts";

const RUNS = 3;
const { dumps, culpritRanks } = synthesise(3072, 2000, "pickle");

for (const name of ["dumps.tar", "dumps.tar.gz"]) {
  const [archive, unpacked] = [join(scratch, name), join(scratch, "unpacked")];
  execFileSync("tar", ["--auto-compress", "-cf", archive, "-C", dumps, "."]);
  const rounds = Array.from({ length: RUNS }, () => {
    mkdirSync(unpacked);
    const unpacking = measureProcess(["tar", "-xf", archive, "-C", unpacked]);
    const analysis = measureVerdict(["analyze", unpacked], culpritRanks);
    rmSync(unpacked, { recursive: true });
    return {
      peerSeconds: unpacking.wallSeconds + analysis.wallSeconds,
      ...measureVerdict(["analyze", archive], culpritRanks),
    };
  });
  const seconds = median(rounds.map(({ wallSeconds }) => wallSeconds));
  const peerSeconds = median(rounds.map((round) => round.peerSeconds));
  const megabytes = Math.max(...rounds.map(({ peakMegabytes }) => peakMegabytes));
  const size = (statSync(archive).size / 1e6).toFixed(0);
  console.log(`${name}, ${size} MB: ${seconds.toFixed(2)} s, against ${peerSeconds.toFixed(2)} s after tar xf`);
  printTarget(`${(seconds / peerSeconds).toFixed(2)} times as long`, "at most 1.3", seconds <= 1.3 * peerSeconds);
  printTarget(`${megabytes.toFixed(0)} MB`, "under 300", megabytes < 300);
  rmSync(archive);
}
