// `diag flight analyze` beside torchfrtrace, whole process. Writing the 3.8 GB of the large job takes ten minutes.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { describeCost, measureProcess, type ProcessCost } from "@diag/testing/benchmarks";
import { measureVerdict, printTarget, synthesise } from "./measure.ts";

function analyse(ranks: number, runs: number): { dumps: string; median: ProcessCost; nanosecondsPerByte: number } {
  const { dumps, culpritRanks } = synthesise(ranks, 2000, "pickle");
  const bytes = readdirSync(dumps).reduce((sum, name) => sum + statSync(join(dumps, name)).size, 0);
  const all = Array.from({ length: runs }, () => measureVerdict(["analyze", dumps], culpritRanks));
  const median = all.sort((a, b) => a.wallSeconds - b.wallSeconds)[runs >> 1];
  if (!median) throw new Error("nothing was measured");
  console.log(`${ranks} ranks x 2000 entries, ${(bytes / 1e6).toFixed(0)} MB: ${describeCost(median)}`);
  return { dumps, median, nanosecondsPerByte: (1e9 * median.wallSeconds) / bytes };
}

const small = analyse(512, 5);
const peer = measureProcess(["torchfrtrace", small.dumps]);
console.log(`  torchfrtrace: ${describeCost(peer)}`);
const speedUp = peer.wallSeconds / small.median.wallSeconds;
printTarget(`${speedUp.toFixed(1)} times as fast`, "30", speedUp >= 30);
printTarget(`${small.median.peakMegabytes.toFixed(0)} MB`, "under 300", small.median.peakMegabytes < 300);

const large = analyse(10_240, 1);
const costRatio = large.nanosecondsPerByte / small.nanosecondsPerByte;
printTarget(`${costRatio.toFixed(2)} times the cost per byte`, "at most 1.3", costRatio <= 1.3);
printTarget(`${large.median.peakMegabytes.toFixed(0)} MB`, "under 1000", large.median.peakMegabytes < 1000);
