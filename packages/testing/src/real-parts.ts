import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

const SHARED_DIR = fileURLToPath(new URL("../../../../shared", import.meta.url));

const debian = (name: string): string => `apt-get install ${name}`;
const conda = (name: string): string => `micromamba install -c conda-forge ${name}`;

/** How to get each real part. All but `shared` and `torch` are programs, found on PATH by this name. */
export const HOW_TO_GET = {
  shared: "put the project's real data in ../shared",
  torch: conda("python=3.13 pytorch-cpu=2.14.1 numpy safetensors"),
  python3: debian("python3"),
  chromium: debian("chromium"),
  "firefox-esr": debian("firefox-esr"),
  valgrind: debian("valgrind"),
  perf: debian("linux-perf"),
  size: debian("binutils"),
  time: debian("time"),
  cc: debian("gcc"),
  git: debian("git"),
  clang: conda("clang=22 lld=22"),
  "llvm-objdump": conda("llvm-tools=22"),
  "py-spy": conda("py-spy"),
  ffmpeg: conda("ffmpeg"),
  hyperfine: conda("hyperfine"),
  rclone: conda("rclone"),
  weed: conda("seaweedfs"),
} as const;

export type RealPart = keyof typeof HOW_TO_GET;

/** A path inside `../shared`. */
export function sharedPath(...parts: string[]): string {
  return join(SHARED_DIR, ...parts);
}

/** The path of a program that the suite has asked for. For `torch`, that of a Python which has PyTorch. */
export function programPath(part: Exclude<RealPart, "shared">): string {
  const path = locate(part);
  if (path === undefined) throw new Error(`${part} is missing: ${HOW_TO_GET[part]}`);
  return path;
}

const located = new Map<RealPart, string | undefined>();

export function locate(part: RealPart): string | undefined {
  if (!located.has(part)) located.set(part, search(part));
  return located.get(part);
}

// npx puts Node's own folder first on PATH, so the system's older programs can come before the right ones.
function search(part: RealPart): string | undefined {
  if (part === "shared") return existsSync(sharedPath("DESIGN.md")) ? SHARED_DIR : undefined;
  if (part === "torch") return onPath("python3").find(hasTorch);
  if (part === "clang" || part === "llvm-objdump") return onPath(part).find(isRecentLlvm);
  return onPath(part)[0];
}

function onPath(program: string): string[] {
  const dirs = (process.env.PATH ?? "").split(delimiter);
  return dirs.map((dir) => join(dir, program)).filter((path) => existsSync(path));
}

function hasTorch(python: string): boolean {
  // Importing torch takes seconds; its metadata is enough. The tests are written against 2.14.
  const check = "from importlib.metadata import version; assert version('torch').startswith('2.14.')";
  return spawnSync(python, ["-c", check]).status === 0;
}

function isRecentLlvm(program: string): boolean {
  const { stdout } = spawnSync(program, ["--version"], { encoding: "utf8" });
  return Number(/version (\d+)/.exec(stdout)?.[1]) >= 22;
}
