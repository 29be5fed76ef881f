import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, test } from "vitest";

const SHARED_DIR = fileURLToPath(new URL("../../../../shared", import.meta.url));

const debian = (name: string): string => `apt-get install ${name}`;
const conda = (name: string): string => `micromamba install -c conda-forge ${name}`;

/** How to get each real part. All but `shared` and `torch` are programs, found on PATH by this name. */
const HOW_TO_GET = {
  shared: "put the project's real data in ../shared",
  torch: conda("python=3.13 pytorch-cpu=2.14.1 numpy safetensors"),
  python3: debian("python3"),
  chromium: debian("chromium"),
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

type RealPart = keyof typeof HOW_TO_GET;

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

/**
 * A suite that needs real data or programs. Where one is absent, the suite is skipped by name and its body
 * is not run; with DIAG_TEST_REQUIRE_ALL set, as in CI, it fails instead.
 */
export function describeWith(parts: readonly RealPart[], name: string, body: () => void): void {
  const missing = parts.filter((part) => locate(part) === undefined);
  if (missing.length === 0) {
    describe(name, body);
    return;
  }
  const reason = missing.map((part) => `needs ${part} (${HOW_TO_GET[part]})`).join("; ");
  test(name, ({ skip }) => {
    if (process.env.DIAG_TEST_REQUIRE_ALL) throw new Error(reason);
    skip(reason);
  });
}

const located = new Map<RealPart, string | undefined>();

function locate(part: RealPart): string | undefined {
  if (!located.has(part)) located.set(part, search(part));
  return located.get(part);
}

function search(part: RealPart): string | undefined {
  if (part === "shared") return existsSync(sharedPath("DESIGN.md")) ? SHARED_DIR : undefined;
  if (part === "torch") return onPath("python3").find(hasTorch);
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
