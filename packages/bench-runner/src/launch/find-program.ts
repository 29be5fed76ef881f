import { accessSync, constants, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { DiagError } from "@diag/errors";

/** The absolute path of a program, found as a shell finds it. Links are kept: a virtualenv depends on that. */
export function findProgram(name: string, cwd: string = process.cwd()): string | undefined {
  const dirs = name.includes("/") ? [""] : (process.env.PATH ?? "").split(delimiter);
  return dirs.map((dir) => resolve(cwd, dir, name)).find(isExecutableFile);
}

/** Refuses early, before any time is spent on measuring. */
export function requireProgram(name: string, purpose: string, debianPackage: string): void {
  if (findProgram(name) !== undefined) return;
  throw new DiagError(
    "missing_program",
    `${name}: not on PATH, and ${purpose} needs it (on Debian: apt-get install ${debianPackage})`,
  );
}

function isExecutableFile(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
