// `diag flight live` with default options, on real jobs and on 10,000 mock workers behind a real store.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { describeCost, type ProcessCost, peerPython } from "@diag/testing/benchmarks";
import { inPackage, measureVerdict, printTarget, synthesise } from "./measure.ts";

const CULPRITS = { running: [], straggler: [2], tp_dp_hang: [3], gil_held: [2], missing_dump: [1], p2p_hang: [1] };

/** Runs `work` on the first line that a program prints. The program ends when its stdin closes. */
async function withProgram<T>(
  program: string,
  args: string[],
  input: string,
  work: (line: string) => T | Promise<T>,
): Promise<T> {
  const child = spawn(program, args, { stdio: ["pipe", "pipe", "ignore"] });
  const exited = once(child, "exit");
  child.stdin.write(input);
  try {
    for await (const line of createInterface(child.stdout)) return await work(line);
    throw new Error(`${args[0]} ended before it was ready`);
  } finally {
    child.stdin.end();
    await exited;
  }
}

function diagnose(line: string, culpritRanks: readonly number[]): ProcessCost {
  return measureVerdict(["live", "--store", JSON.parse(line).store], culpritRanks);
}

console.log("Real jobs");
for (const [name, culpritRanks] of Object.entries(CULPRITS)) {
  const { wallSeconds } = await withProgram(peerPython(), [inPackage("test/fixtures/job.py"), name], "", (line) =>
    diagnose(line, culpritRanks),
  );
  printTarget(`${name}: ${wallSeconds.toFixed(2)} s`, "under 5", wallSeconds < 5);
}

const { dumps, culpritRanks } = synthesise(10_000, 20, "json");
const SENDING = { "their unfinished entries, as asked": [], "all 20 entries": ["--whole"] };
for (const [what, flags] of Object.entries(SENDING)) {
  const mock = await withProgram(process.execPath, [inPackage("bench/mock-workers.ts"), dumps, ...flags], "", (urls) =>
    withProgram(peerPython(), [inPackage("bench/store.py")], `${urls}\n`, (line) => diagnose(line, culpritRanks)),
  );
  console.log(`10,000 mock workers that send ${what}: ${describeCost(mock)}`);
  printTarget(`${mock.wallSeconds.toFixed(2)} s`, "under 15", mock.wallSeconds < 15);
  printTarget(`${mock.peakMegabytes.toFixed(0)} MB`, "under 1000", mock.peakMegabytes < 1000);
}
