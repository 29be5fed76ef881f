// node bench/speed.ts [INPUT_DIR]: the bundled CLI beside PyTorch, each as a whole process, on a warm page cache.
// Needs GNU time and a python3 with PyTorch. Inputs (1.7 GB) are made in INPUT_DIR unless it exists.
// DIAG_TEST_BUNDLE_NODE names another Node to run the CLI on.
import { execFileSync, spawnSync } from "node:child_process";
import { closeSync, existsSync, mkdtempSync, openSync, readdirSync, readSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const ROUNDS = 3;
const PEER = join(import.meta.dirname, "peer.py");
const DIAG = join(import.meta.dirname, "../../../dist/diag.js");

interface Cost {
  readonly wall: number;
  readonly cpu: number;
  readonly megabytes: number;
}

function costOf(command: readonly string[]): Cost {
  const { status, stderr } = spawnSync("time", ["-f", "%e %U %S %M", ...command], {
    stdio: ["ignore", "ignore", "pipe"],
    encoding: "utf8",
  });
  const [wall = NaN, user = NaN, system = NaN, kibibytes = NaN] =
    stderr.trim().split("\n").at(-1)?.split(" ").map(Number) ?? [];
  if (status !== 0 && (status !== 1 || command[0] === "python3")) throw new Error(`${command.join(" ")}: ${stderr}`);
  return { wall, cpu: user + system, megabytes: kibibytes * 0.001024 };
}

/** The commands take turns. Each gets its least time, and its most memory. */
function race<Name extends string>(commands: Record<Name, readonly string[]>): (name: Name) => Cost {
  const costs = new Map<string, Cost[]>();
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, command] of Object.entries<readonly string[]>(commands))
      costs.set(name, [...(costs.get(name) ?? []), costOf(command)]);
  }
  return (name) => {
    const all = (key: keyof Cost): number[] => costs.get(name)?.map((cost) => cost[key]) ?? [];
    return { wall: Math.min(...all("wall")), cpu: Math.min(...all("cpu")), megabytes: Math.max(...all("megabytes")) };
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
const diag = (...args: string[]): string[] => [
  process.env.DIAG_TEST_BUNDLE_NODE ?? process.execPath,
  DIAG,
  "tensor",
  "compare",
  ...args,
  "--json",
];
const describe = ({ wall, cpu, megabytes }: Cost): string =>
  `${wall.toFixed(2)} s wall, ${cpu.toFixed(2)} s CPU, ${megabytes.toFixed(0)} MB`;
try {
  if (!existsSync(root)) execFileSync("python3", [PEER, "make", root]);
  if (!existsSync(join(root, "one/scaled"))) execFileSync("python3", [PEER, "spoil", root]);
  for (const input of ["big", "one", "small"]) {
    const peer = (mode: string): string[] => ["python3", PEER, mode, join(root, input)];
    const cost = race({
      diag: diag(...sides(input)),
      plain: diag(...sides(input), "--no-diagnosis"),
      load: peer("load"),
      tuned: peer("tuned"),
    });
    const read = readSeconds(sides(input));
    console.log(`${input}
  diag: ${describe(cost("diag"))} (target: under 150 MB); without diagnosis: ${describe(cost("plain"))}
  torch.load: ${describe(cost("load"))}; our CPU share: ${(cost("diag").cpu / cost("load").cpu).toFixed(3)} (target on big and one: 0.1)
  tuned torch: ${describe(cost("tuned"))}; our wall share: ${(cost("diag").wall / cost("tuned").wall).toFixed(2)} (target: 0.5)
  just reading: ${read.toFixed(3)} s; ours is ${(cost("diag").wall / read).toFixed(1)} times that`);
  }
  for (const target of ["scaled", "sharded"]) {
    const cost = race({ diag: diag(...sides("one", target)), plain: diag(...sides("one", target), "--no-diagnosis") });
    const reads = (cost("diag").wall - cost("plain").wall) / readSeconds(sides("one", target));
    console.log(
      `one, failing, ${target}: ${describe(cost("diag"))}; diagnosis adds ${reads.toFixed(1)} reads' worth (target: 20)`,
    );
  }
} finally {
  rmSync(scratch, { recursive: true });
}
