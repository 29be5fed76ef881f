import { createHash } from "node:crypto";
import { existsSync, lstatSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { DiagError, systemCode } from "@diag/calls";
import { draftIn } from "./drafts.ts";

const WRITABLE_BY_OTHERS = 0o022;

interface TextFile {
  readonly name: string;
  readonly text: string;
  /** Where it lies already, if it does. */
  readonly path?: string;
}

/**
 * A lasting path at which another program can open `file`, alone in a folder that is named after its content. That is
 * in the user's cache, or else in `spareDir`, or else in the temp folder. A copy that has been changed is passed over.
 */
export function placeFile(file: TextFile, spareDir?: string): string {
  if (file.path !== undefined) return file.path;
  const roots = [
    () => join(cacheDir(), "diag"),
    ...(spareDir === undefined ? [] : [() => resolve(spareDir, ".diag")]),
    () => resolve(tmpdir(), `diag-${process.getuid?.() ?? "files"}`),
  ];
  const faults: string[] = [];
  for (const root of roots) {
    try {
      return placeIn(root(), file);
    } catch (error) {
      faults.push((error as Error).message);
    }
  }
  throw new DiagError(
    "no_scratch_space",
    `${file.name} cannot be written anywhere (${faults.join("; ")}); set XDG_CACHE_HOME to a folder of your own`,
  );
}

// https://specifications.freedesktop.org/basedir/latest/
function cacheDir(): string {
  const chosen = process.env.XDG_CACHE_HOME ?? "";
  return isAbsolute(chosen) ? chosen : resolve(homedir(), ".cache");
}

function placeIn(root: string, { name, text }: TextFile): string {
  const folder = join(root, createHash("sha256").update(text).digest("hex").slice(0, 16));
  const path = join(folder, name);
  ensureFolder(dirname(root));
  for (const own of [root, folder]) {
    ensureFolder(own);
    checkOwn(own);
  }
  if (!existsSync(path)) {
    const draft = draftIn(folder);
    try {
      writeFileSync(draft, text, { mode: 0o644, flag: "wx" });
      renameSync(draft, path);
    } finally {
      rmSync(draft, { force: true });
    }
  }
  checkOwn(path);
  if (readFileSync(path, "utf8") !== text) throw new Error(`${path} has been changed`);
  return path;
}

function ensureFolder(path: string): void {
  try {
    mkdirSync(path, 0o755);
  } catch (error) {
    if (systemCode(error) !== "EEXIST") throw error;
  }
}

/** What lies there will be run. A link fails too, since all may write to one. */
function checkOwn(path: string): void {
  const { uid, mode } = lstatSync(path);
  if (process.geteuid && (uid !== process.geteuid() || mode & WRITABLE_BY_OTHERS))
    throw new Error(`${path} can be written by others`);
}
