import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, join, resolve } from "node:path";
import type { TaskOptions } from "@diag/calls";
import { DiagError } from "@diag/calls";
import { claimFile, makeScratchFolder, writeFileOfKind, writeWhole } from "@diag/io/node";
import { shorten } from "@diag/terminal";
import { distinctNames } from "../../model/experiment.ts";
import type { Commit } from "../../model/saved-run.ts";
import { requireProgram } from "../launch/require-program.ts";
import type { Runner } from "../launch/runner.ts";
import type { GitOptions } from "../measure/options.ts";
import { buildSetting } from "./build-setting.ts";
import { commitOf, envForWorktrees, git } from "./git.ts";
import { snapshotOfEdits } from "./snapshot.ts";
import { fillSubmodules } from "./submodules.ts";
import { checkOut } from "./worktree.ts";

/** The name of the side that holds the uncommitted edits. */
export const WORKING_TREE = "working tree";
const SHOWN_LINES = 3;

/** A revision, checked out and built. */
export interface Revision {
  readonly name: string;
  readonly commit: Commit;
  readonly worktree: string;
  /** The folder of its worktree that matches the caller's working folder. */
  readonly dir: string;
  /** Its worktree under a key without the build's setting, which runs that were saved with such keys name. */
  readonly earlierWorktree: string | undefined;
}

/** Builds a revision in a worktree of its own, or finds it in the cache. Rejects with `build_failed`. */
export type Builder = (name: string, commit: Commit) => Promise<Revision>;

/** Builds both ends of a range. */
export async function buildRevisions(options: GitOptions, chores: Runner, task: TaskOptions): Promise<Revision[]> {
  const build = await builderFor(options, chores);
  const [, base = options.range, dots, head] = /^(.+?)(\.\.\.?)(.*)$/.exec(options.range) ?? [];
  const hasEdits = options.uncommitted === true || dots === undefined;
  const ends = await Promise.all([base, head || "HEAD"].map(commitOf));
  if (hasEdits && ends[1]?.id !== (await commitOf("HEAD")).id)
    throw new DiagError("invalid_option", `${options.range}: must end in HEAD to have uncommitted edits`);
  if (dots === "...") ends[0] = await commitOf(await git(["merge-base", ...ends.map(({ id }) => id)]));
  if (hasEdits) ends[1] = await snapshotOfEdits();

  const names = distinctNames([base, hasEdits ? WORKING_TREE : head || "HEAD"]);
  const revisions: Revision[] = [];
  for (const [index, commit] of ends.entries()) {
    task.onProgress?.({ label: `Building ${names[index]}`, done: index, total: ends.length });
    revisions.push(await build(String(names[index]), commit));
  }
  return revisions;
}

export async function builderFor({ build, ...options }: Omit<GitOptions, "range">, chores: Runner): Promise<Builder> {
  requireProgram("git", "comparing revisions", "git");
  const [prefix, checkout] = [await git(["rev-parse", "--show-prefix"]), await git(["rev-parse", "--show-toplevel"])];
  const cacheDir = resolve(
    options.cacheDir ?? join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "diag/bench"),
  );
  const setting = build === undefined ? [] : [buildSetting(envForWorktrees())];

  // The marker names a finished build. Each attempt has its own folder, so jobs that share the cache cannot collide.
  const cached = async (key: string): Promise<string | undefined> => {
    const name = await readFile(join(cacheDir, `${key}.built`), "utf8").catch(() => "");
    return name.startsWith(`${key}-`) && existsSync(join(cacheDir, name)) ? join(cacheDir, name) : undefined;
  };
  const buildAnew = async (name: string, { id }: Commit, key: string): Promise<string> => {
    const marker = join(cacheDir, `${key}.built`);
    await claimFile(marker, { name: "the marker of a build", start: new RegExp(`^${key}-`) });
    const { path: worktree, remove } = await makeScratchFolder(`${key}-`, cacheDir);
    try {
      await checkOut(id, worktree);
      await fillSubmodules(worktree, checkout);
      if (build !== undefined)
        await runBuild(name, build, join(worktree, prefix), join(cacheDir, `${key}.log`), chores);
    } catch (error) {
      await remove();
      throw error;
    }
    await writeWhole(marker, basename(worktree));
    return worktree;
  };
  return async (name, commit) => {
    const key = keyOf([commit.id, prefix, build, ...setting]);
    const worktree = (await cached(key)) ?? (await buildAnew(name, commit, key));
    await fillSubmodules(worktree, checkout);
    const earlierWorktree = await cached(keyOf([commit.id, prefix, build]));
    return { name, commit, worktree, dir: join(worktree, prefix), earlierWorktree };
  };
}

function keyOf(parts: readonly unknown[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 20);
}

async function runBuild(name: string, build: string, cwd: string, logPath: string, chores: Runner): Promise<void> {
  if (!existsSync(cwd)) throw new DiagError("build_failed", `${name}: has no folder ${basename(cwd)} to build in`);
  // Some compilers report on stdout, and some on stderr.
  const argv = ["/bin/sh", "-c", `exec 2>&1\n${build}`];
  const { exitCode, stdout } = await chores.run({ argv, cwd }, { keepStdout: true, ignoreFailure: true });
  if (exitCode === 0) return;
  const lines = stdout.split(/\r?\n/).filter((line) => line.trim() !== "");
  const errors = lines.filter((line) => /\berror\b/i.test(line));
  const shown = errors.length > 0 ? errors.slice(0, SHOWN_LINES) : lines.slice(-SHOWN_LINES);
  const words = shown.map((line) => shorten(line.trim(), 300)).join(" / ");
  const hasMore = shown.length < lines.length;
  if (hasMore)
    await writeFileOfKind(logPath, { name: "a build's log", start: /^diag built / }, `diag built ${name}\n${stdout}`);
  const log = hasMore ? `. Its output is in ${logPath}` : "";
  throw new DiagError("build_failed", `${name}: the build exited with ${exitCode}${words && `: ${words}`}${log}`);
}
