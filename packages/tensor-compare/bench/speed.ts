// node bench/speed.ts [INPUT_DIR]: the bundled CLI beside PyTorch, each as a whole process, on a warm page cache.
// Needs GNU time and a python3 with PyTorch. Inputs (1.7 GB) are made in INPUT_DIR unless it exists,
// and 8 GiB of checkpoints in the temp folder.
import { execFileSync } from "node:child_process";
import { closeSync, existsSync, mkdtempSync, openSync, readdirSync, readSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describeCost, measureDiag, measureProcess, type ProcessCost, peerPython } from "@diag/testing/benchmarks";

const ROUNDS = 3;
const PEER = join(import.meta.dirname, "peer.py");

/** The commands take turns. Each gets its least time, and its most memory. */
function race<Name extends string>(runners: Record<Name, () => ProcessCost>): (name: Name) => ProcessCost {
  const costs = new Map<string, ProcessCost[]>();
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, run] of Object.entries<() => ProcessCost>(runners))
      costs.set(name, [...(costs.get(name) ?? []), run()]);
  }
  return (name) => {
    const all = (key: Exclude<keyof ProcessCost, "stdout">): number[] =>
      costs.get(name)?.map((cost) => cost[key]) ?? [];
    return {
      wallSeconds: Math.min(...all("wallSeconds")),
      cpuSeconds: Math.min(...all("cpuSeconds")),
      peakMegabytes: Math.max(...all("peakMegabytes")),
      stdout: "",
    };
  };
}

/** Just reading the files into one buffer, in this process. */
function readSeconds(dirs: readonly string[]): number {
  const buffer = Buffer.alloc(2 ** 18);
  const rounds = Array.from({ length: ROUNDS }, () => {
    const start = performance.now();
    for (const path of dirs.flatMap((dir) => readdirSync(dir).map((name) => join(dir, name)))) {
      const descriptor = openSync(path, "r");
      while (readSync(descriptor, buffer) > 0);
      closeSync(descriptor);
    }
    return (performance.now() - start) / 1000;
  });
  return Math.min(...rounds);
}

const scratch = mkdtempSync(join(tmpdir(), "diag-speed-"));
const root = process.argv[2] ?? join(scratch, "inputs");
const sides = (input: string, target = "target"): string[] => [
  join(root, input, "baseline"),
  join(root, input, target),
];
const diag =
  (...args: string[]) =>
  (): ProcessCost =>
    measureDiag("tensor", "compare", ...args, "--json");
try {
  if (!existsSync(root)) execFileSync(peerPython(), [PEER, "make", root]);
  if (!existsSync(join(root, "one/scaled"))) execFileSync(peerPython(), [PEER, "spoil", root]);
  for (const input of ["big", "one", "small"]) {
    const peer = (mode: string) => (): ProcessCost => measureProcess([peerPython(), PEER, mode, join(root, input)]);
    const cost = race({
      diag: diag(...sides(input)),
      plain: diag(...sides(input), "--no-diagnosis"),
      load: peer("load"),
      tuned: peer("tuned"),
    });
    const read = readSeconds(sides(input));
    console.log(`${input}
  diag: ${describeCost(cost("diag"))} (target: under 150 MB); without diagnosis: ${describeCost(cost("plain"))}
  torch.load: ${describeCost(cost("load"))}; our CPU share: ${(cost("diag").cpuSeconds / cost("load").cpuSeconds).toFixed(3)} (target on big and one: 0.1)
  tuned torch: ${describeCost(cost("tuned"))}; our wall share: ${(cost("diag").wallSeconds / cost("tuned").wallSeconds).toFixed(2)} (target: 0.5)
  just reading: ${read.toFixed(3)} s; ours is ${(cost("diag").wallSeconds / read).toFixed(1)} times that`);
  }
  for (const target of ["scaled", "sharded"]) {
    const cost = race({ diag: diag(...sides("one", target)), plain: diag(...sides("one", target), "--no-diagnosis") });
    const reads = (cost("diag").wallSeconds - cost("plain").wallSeconds) / readSeconds(sides("one", target));
    console.log(
      `one, failing, ${target}: ${describeCost(cost("diag"))}; diagnosis adds ${reads.toFixed(1)} reads' worth (target: 20)`,
    );
  }
  if (!existsSync(join(root, "named"))) execFileSync(peerPython(), [PEER, "rename", root]);
  const named = race({ same: diag(...sides("named")), renamed: diag(...sides("named", "renamed")) });
  const added = named("renamed").cpuSeconds / named("same").cpuSeconds - 1;
  console.log(
    `2,000 renamed tensors: ${describeCost(named("renamed"))}; pairing adds ${added.toFixed(2)} (target: 0.5)`,
  );
  execFileSync(peerPython(), [PEER, "checkpoints", scratch]);
  const large = diag(join(scratch, "baseline"), join(scratch, "target"))();
  console.log(`two sharded checkpoints of 4 GiB: ${describeCost(large)} (target: under 200 MB)`);
} finally {
  rmSync(scratch, { recursive: true });
}
