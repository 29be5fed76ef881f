import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, realpathSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { DiagError, fileError } from "@diag/calls";
import { isProgram } from "@diag/io/node";

export interface LlvmTools {
  readonly objdump: string;
  readonly symbolizer: string | undefined;
  /** The major version, where the program tells it. */
  readonly version: number | undefined;
}

// The first release that disassembles each family. The first match decides.
const FIRST_LLVM: readonly (readonly [RegExp, number])[] = [
  [/^gfx125/, 22],
  [/^gfx95/, 20],
  [/^gfx12/, 19],
  [/^gfx115/, 18],
  [/^gfx94/, 17],
  [/^gfx11/, 16],
  [/^gfx(90a|10)/, 13],
];

export function firstLlvmFor(target: string | undefined): number | undefined {
  return FIRST_LLVM.find(([family]) => family.test(target ?? ""))?.[1];
}

export function rocmRoots(): string[] {
  const { ROCM_HOME, ROCM_PATH } = process.env;
  return [...new Set([ROCM_HOME, ROCM_PATH, "/opt/rocm"].flatMap((root) => root || []))];
}

/** The files in `dir` whose names match, with higher numbers first. A folder that cannot be read has none. */
export function filesMatching(dir: string, name: RegExp): string[] {
  try {
    const names = readdirSync(dir).filter((entry) => name.test(entry));
    return names.sort((a, b) => b.localeCompare(a, "en", { numeric: true })).map((entry) => join(dir, entry));
  } catch {
    return [];
  }
}

/** PATH, and then the folders of a ROCm install. */
export function programDirs(): string[] {
  const rocmDirs = rocmRoots().flatMap((root) => ["llvm/bin", "lib/llvm/bin", "bin"].map((dir) => join(root, dir)));
  return [...(process.env.PATH ?? "").split(delimiter).filter(Boolean), ...rocmDirs];
}

/** Takes the first llvm-objdump of at least `minVersion` on PATH or in a ROCm install, or else the first of any. */
export async function findLlvm(
  chosen: string | undefined,
  minVersion: number,
  signal: AbortSignal | undefined,
): Promise<LlvmTools | undefined> {
  const dirs = programDirs();
  const find = (name: string): string[] => dirs.map((dir) => join(dir, name)).filter(isProgram);
  const candidates =
    chosen === undefined
      ? [...find("llvm-objdump"), ...dirs.flatMap((dir) => filesMatching(dir, /^llvm-objdump-\d+$/)).filter(isProgram)]
      : [chosen, join(chosen, "llvm-objdump"), ...(basename(chosen) === chosen ? find(chosen) : [])].filter(isProgram);
  if (chosen !== undefined && candidates.length === 0) {
    throw new DiagError("missing_program", `${chosen}: no such program, and --objdump must name an llvm-objdump`);
  }
  let fallback: LlvmTools | undefined;
  for (const objdump of candidates) {
    const beside = [objdump, realpathSync(objdump)].map((path) =>
      join(dirname(path), `llvm-symbolizer${/-\d+$/.exec(path)?.[0] ?? ""}`),
    );
    const symbolizer = beside.find(isProgram) ?? find("llvm-symbolizer")[0];
    const tools = { objdump, symbolizer, version: await versionOf(objdump, signal) };
    if ((tools.version ?? 0) >= minVersion) return tools;
    fallback ??= tools;
  }
  return fallback;
}

export interface ToolCall {
  readonly args: readonly string[];
  readonly input?: string;
  readonly signal: AbortSignal | undefined;
  onLine(line: string): void;
}

/** Runs a program to its end. Gives the first line of its complaint if it failed. */
export async function runTool(
  program: string,
  { args, input = "", signal, onLine }: ToolCall,
): Promise<string | undefined> {
  // With that variable set, LLVM's tools would ask servers for debug information.
  const child = spawn(program, args, { signal, env: { ...process.env, DEBUGINFOD_URLS: "" } });
  // A program that fails early closes its input, which its exit status reports better.
  child.stdin.on("error", () => undefined).end(input);
  createInterface({ input: child.stdout }).on("line", onLine);
  try {
    const [complaint] = await Promise.all([text(child.stderr), once(child, "close")]);
    if (child.exitCode === 0) return undefined;
    return complaint.trim().split("\n")[0] || `it ended with ${child.signalCode ?? `status ${child.exitCode}`}`;
  } catch (error) {
    signal?.throwIfAborted();
    throw fileError(program, error);
  }
}

async function versionOf(objdump: string, signal: AbortSignal | undefined): Promise<number | undefined> {
  const lines: string[] = [];
  await runTool(objdump, { args: ["--version"], signal, onLine: (line) => lines.push(line) });
  return Number(/LLVM version (\d+)/.exec(lines.join("\n"))?.[1]) || undefined;
}
