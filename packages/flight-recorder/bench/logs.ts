// `diag flight analyze` on 1 GB of log, beside grep for five of its phrases; and on a line of 100 MB.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { describeCost, measureProcess } from "@diag/testing/benchmarks";
import { measureVerdict, printTarget, scratch } from "./measure.ts";

const PHRASES = "Watchdog caught|Traceback \\(most|closing signal|Connection closed by peer|out of memory";
const CRASH =
  '[rank3]: Traceback (most recent call last):\n[rank3]:   File "train.py", line 9, in step\n[rank3]: ValueError: no label\n';

const steps = Array.from({ length: 100_000 }, (_, step) => {
  const figures = `loss ${(2 + Math.sin(step)).toFixed(4)} | grad norm ${Math.abs(Math.cos(step)).toFixed(3)}`;
  return `${step % 16}: [2026-11-02 03:14:07] iteration ${step}/500000 | ${figures} | 909.4 ms\n`;
}).join("");
const [log, longLine] = [join(scratch, "job.log"), join(scratch, "bar.log")];
for (let written = 0; written < 1e9; written += steps.length) appendFileSync(log, steps);
appendFileSync(log, CRASH);
appendFileSync(longLine, `${" 3%|▎ | 3/100\r".repeat(6.25e6)}\n${CRASH}`);

const [peer, own] = [measureProcess(["grep", "-cE", PHRASES, log]), measureVerdict(["analyze", log], [3])];
console.log(`1 GB of log: ${describeCost(own)}\n  grep: ${describeCost(peer)}`);
const ratio = own.cpuSeconds / peer.cpuSeconds;
printTarget(`${ratio.toFixed(1)} times grep's CPU time`, "at most 4", ratio <= 4);
printTarget(`${own.peakMegabytes.toFixed(0)} MB`, "under 200", own.peakMegabytes < 200);
console.log(`a line of 100 MB: ${describeCost(measureVerdict(["analyze", longLine], [3]))}`);
