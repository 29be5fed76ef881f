// Two worktrees do not make two versions: an editable install, PYTHONPATH, PATH or an absolute path can lead both to
// the same code. In any language, a run that does depend on the revision reads a file that differs between the two.
// So the access times in both worktrees are set back, and looked at afterwards. Linux's default, relatime, does
// update an access time that is older than the file: https://man7.org/linux/man-pages/man8/mount.8.html
import { execFile } from "node:child_process";
import { existsSync, lstatSync } from "node:fs";
import { readFile, readlink } from "node:fs/promises";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import type { Warning } from "@diag/calls";
import { listSome } from "@diag/terminal";
import { SAME_CODE } from "../../model/experiment.ts";
import { warnOf } from "../../rules/rule.ts";
import { git } from "./git.ts";
import { type Revision, WORKING_TREE } from "./revisions.ts";

// That a benchmark reads none of these is no sign of a fault: prose, tests, and the settings of tools.
const NO_PROGRAM = /(^|\/)(docs?\/|tests?\/|\.|test_[^/]*$|[A-Z_-]+$)|\.(md|rst|txt|png|svg)$|[._](test|spec)\.\w+$/;

const GIT_FILE = /(^|\/)\.git(\/|$)/;

const UNVERIFIED: Warning = {
  code: "revisions_unverified",
  message:
    "The cache folder keeps no access times, so nothing shows that each side ran its own revision's code. " +
    "Try another --cache-dir.",
};

/** Call before measuring. The function that it gives says afterwards whether the revisions' differences were run. */
export async function watchRevisions(base: Revision, head: Revision): Promise<() => Promise<Warning[]>> {
  const changed = (await git(["diff-tree", "-r", "-z", "--name-only", base.commit.id, head.commit.id]))
    .split("\0")
    .filter(Boolean);
  if (changed.length === 0) {
    return async () => [{ code: SAME_CODE, message: `${base.name} and ${head.name} hold the same files.` }];
  }
  const canTell = await Promise.all([base, head].map(setBackAccessTimes)).catch(() => [false]);
  if (canTell.includes(false)) return async () => [UNVERIFIED];

  const startMs = Date.now();
  return async () => {
    const read = await Promise.all([filesRead(base.worktree), filesRead(head.worktree)]);
    const programs = changed.filter((path) => !NO_PROGRAM.test(path));
    if (await readWhatDiffers([base, head], read, startMs)) return unreadModuleWarnings(programs, read);
    if (programs.length === 0) {
      return [{ code: "no_code_changed", message: `Only prose, tests or settings differ: ${listSome(changed)}.` }];
    }
    const message =
      `Both sides ran the same code: they did not each read their own ${listSome(programs)}, or anything built from that. ` +
      "Unless the benchmark does not use it, it comes from outside the worktrees, as with an editable install or an " +
      "absolute path. Use relative paths, such as PYTHONPATH=src.";
    return [{ code: SAME_CODE, message }];
  };
}

/** Warns of edits that `--git` does not measure. */
export async function uncommittedWarnings(revisions: readonly Revision[]): Promise<Warning[]> {
  if (revisions.some(({ name }) => name === WORKING_TREE)) return unmeasuredEditWarnings();
  const checkedOut = await git(["rev-parse", "HEAD"]).catch(() => "");
  if (!revisions.some(({ commit }) => commit.id === checkedOut)) return [];
  const edits = await git(["status", "--porcelain", "--untracked-files=no"]).catch(() => "");
  if (edits === "") return [];
  const files = listSome(edits.split("\n").map((line) => line.slice("XY ".length)));
  return [
    { code: "uncommitted", message: `Only commits are measured, and not the edits to ${files}. Add --uncommitted.` },
  ];
}

/** What a snapshot of the working tree lacks. */
async function unmeasuredEditWarnings(): Promise<Warning[]> {
  const entries = (await git(["status", "--porcelain=v2", "-z"])).split("\0");
  const named = (pattern: RegExp): string[] => entries.flatMap((entry) => pattern.exec(entry)?.[1] ?? []);
  const [inside, untracked] = [named(/^1 .. S.M. (?:\S+ ){5}(.*)/s), named(/^\? (.*)/s)];
  return [
    ...warnOf("uncommitted", inside, (list) => `Edits inside submodules are not measured: ${list}.`),
    ...warnOf(
      "untracked",
      untracked,
      (list) => `Untracked, and so in neither side: ${list}. git add -N includes a file.`,
    ),
  ];
}

/** Tells whether this file system then notes a read. */
async function setBackAccessTimes({ worktree }: Revision): Promise<boolean> {
  await find(worktree, "-exec", "touch", "-a", "-h", "-t", "200001010000", "{}", "+");
  // Older builds in the cache have a file in place of the folder.
  const probe = lstatSync(join(worktree, ".git")).isFile() ? "./.git" : "./.git/commondir";
  await readFile(join(worktree, probe));
  return (await filesRead(worktree)).has(probe);
}

async function filesRead(worktree: string): Promise<Set<string>> {
  const paths = (await find(worktree, "-atime", "-365", "-print0")).split("\0").filter(Boolean);
  // Python reads a module's bytecode in place of its source, and that differs between any two checkouts.
  return new Set(paths.map((path) => path.replace(/__pycache__\/([^./]+)\.[^/]*$/, "$1.py")));
}

async function find(cwd: string, ...args: string[]): Promise<string> {
  return (await promisify(execFile)("find", [".", "!", "-type", "d", ...args], { cwd, maxBuffer: Infinity })).stdout;
}

/** A branch may change both a benchmark and the library that it imports from elsewhere. A build may copy modules. */
function unreadModuleWarnings(changed: readonly string[], read: readonly Set<string>[]): Warning[] {
  const names = new Set(read.flatMap((paths) => [...paths].map((path) => basename(path))));
  const unread = changed.filter((path) => path.endsWith(".py") && !names.has(basename(path)));
  const message =
    `Changed, but read in neither worktree: ${listSome(unread)}. ` +
    "If the benchmark uses that code, it comes from elsewhere, as with an editable install, and is not compared.";
  return unread.length > 0 ? [{ code: "changes_not_run", message }] : [];
}

async function readWhatDiffers(
  revisions: readonly Revision[],
  [before, after]: readonly [Set<string>, Set<string>],
  startMs: number,
): Promise<boolean> {
  let [readAddedFile, readOneSide] = [false, false];
  for (const path of new Set([...before, ...after])) {
    const both = revisions.map(({ worktree }) => join(worktree, path));
    const isOutput = both.some((file) => Number(lstatSync(file, { throwIfNoEntry: false })?.mtimeMs) > startMs);
    if (GIT_FILE.test(path) || isOutput || (await areAlike(both))) continue;
    if (before.has(path) && after.has(path)) return true;
    if (both.every(existsSync)) readOneSide = true;
    else readAddedFile = true;
  }
  // A build that installs itself leaves both sides reading the worktree that was built last.
  return readAddedFile && !readOneSide;
}

async function areAlike(paths: readonly string[]): Promise<boolean> {
  const contentOf = (path: string): Promise<Buffer | undefined> =>
    readlink(path, "buffer")
      .catch(() => readFile(path))
      .catch(() => undefined);
  const [first, second] = await Promise.all(paths.map(contentOf));
  return first !== undefined && second !== undefined && first.equals(second);
}
