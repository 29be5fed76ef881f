// The ways in which users hand over the same evidence, each made by the real program.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { scratchDir } from "./scratch-dir.ts";

export interface Packed {
  /** What the user names. */
  readonly path: string;
  /** How results then name the original file or folder. */
  readonly shownAs: string;
}

const archive =
  (ending: string, command: readonly [string, ...string[]]) =>
  (input: string): Packed => {
    const [path, [program, ...flags]] = [join(scratchDir(), `evidence${ending}`), command];
    execFileSync(program, [...flags, path, basename(input)], { cwd: dirname(input) });
    return { path, shownAs: join(path, basename(input)) };
  };

export const PACKINGS: Readonly<Record<string, (input: string) => Packed>> = {
  "a link": (input) => {
    const path = join(scratchDir(), basename(input));
    symlinkSync(input, path);
    return { path, shownAs: path };
  },
  "gzipped files": (input) => {
    const copy = copyOf(input);
    execFileSync("gzip", ["--recursive", "--quiet", copy]);
    const isFile = statSync(input).isFile() && !input.endsWith(".gz");
    return { path: isFile ? `${copy}.gz` : copy, shownAs: copy };
  },
  "a tar": archive(".tar", ["tar", "-chf"]),
  "a tar.gz": archive(".tar.gz", ["tar", "-chzf"]),
  "a zip": archive(".zip", ["python3", "-m", "zipfile", "-c"]),
};

/** A copy under the same name, until the running test ends. */
export function copyOf(input: string): string {
  const copy = join(scratchDir(), "given", basename(input));
  mkdirSync(dirname(copy));
  cpSync(input, copy, { recursive: true, dereference: true });
  return copy;
}

/** Every file below a folder, in base64, by its path inside it. */
export function filesBelow(folder: string): Record<string, string> {
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((inner) => statSync(join(folder, inner)).isFile())
    .sort();
  return Object.fromEntries(files.map((inner) => [inner, readFileSync(join(folder, inner), "base64")]));
}
