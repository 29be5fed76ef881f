import { accessSync, constants, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";

/** The absolute path of a program, found as a shell finds it. Links are kept: a virtualenv depends on that. */
export function findProgram(name: string, cwd: string = process.cwd()): string | undefined {
  const dirs = name.includes("/") ? [""] : (process.env.PATH ?? "").split(delimiter);
  return dirs.map((dir) => resolve(cwd, dir, name)).find(isProgram);
}

export function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
