import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, join, resolve } from "node:path";
import type { TaskOptions } from "@diag/calls";
import { DiagError } from "@diag/calls";
import { claimFile, makeScratchFolder, writeWhole } from "@diag/io/node";
import { distinctNames } from "../../model/experiment.ts";
import type { Commit } from "../../model/saved-run.ts";
import { requireProgram } from "../launch/require-program.ts";
import { CommandFailure, type Runner } from "../launch/runner.ts";
import type { GitOptions } from "../measure/options.ts";
import { commitOf, git } from "./git.ts";

/** A revision, checked out and built. */
export interface Revision {
  readonly name: string;
  readonly commit: Commit;
  readonly worktree: string;
  /** The folder of its worktree that matches the caller's working folder. */
  readonly dir: string;
}

/** Builds both ends of a range in worktrees of their own, or finds them in the cache. */
export async function buildRevisions(options: GitOptions, chores: Runner, task: TaskOptions): Promise<Revision[]> {
  requireProgram("git", "--git", "git");
  const [, base, dots, head] = /^(.+?)(\.\.\.?)(.*)$/.exec(options.range) ?? [];
  if (base === undefined)
    throw new DiagError("invalid_option", `${options.range}: expected a range such as main..HEAD`);
  const names = [base, head || "HEAD"];
  const prefix = await git(["rev-parse", "--show-prefix"]);
  const ends = await Promise.all(names.map(commitOf));
  if (dots === "...") ends[0] = await commitOf(await git(["merge-base", ...ends.map(({ id }) => id)]));

  const cacheDir = resolve(
    options.cacheDir ?? join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "diag/bench"),
  );
  const revisions: Revision[] = [];
  for (const [index, commit] of ends.entries()) {
    const name = String(distinctNames(names)[index]);
    task.onProgress?.({ label: `Building ${name}`, done: index, total: ends.length });
    const worktree = await builtWorktree({ name, commit, prefix, build: options.build }, cacheDir, chores);
    revisions.push({ name, commit, worktree, dir: join(worktree, prefix) });
  }
  return revisions;
}

interface Build {
  readonly name: string;
  readonly commit: Commit;
  readonly prefix: string;
  readonly build: string | undefined;
}

async function builtWorktree(
  { name, commit, prefix, build }: Build,
  cacheDir: string,
  chores: Runner,
): Promise<string> {
  const key = createHash("sha256")
    .update(JSON.stringify([commit.id, prefix, build]))
    .digest("hex")
    .slice(0, 20);
  // The marker names a finished build. Each attempt has its own folder, so jobs that share the cache cannot collide.
  const marker = join(cacheDir, `${key}.built`);
  const cached = await readFile(marker, "utf8").catch(() => "");
  if (cached.startsWith(`${key}-`) && existsSync(join(cacheDir, cached))) return join(cacheDir, cached);

  await claimFile(marker, { name: "the marker of a build", start: new RegExp(`^${key}-`) });
  const { path: worktree, remove } = await makeScratchFolder(`${key}-`, cacheDir);
  try {
    await git(["worktree", "add", "--detach", worktree, commit.id]);
    if (build !== undefined) await chores.run({ argv: ["/bin/sh", "-c", build], cwd: join(worktree, prefix) });
  } catch (error) {
    await git(["worktree", "remove", "--force", worktree]).catch(remove);
    if (!(error instanceof CommandFailure)) throw error;
    const lastWords = error.stderr.trim().split("\n").slice(-3).join(" / ");
    throw new DiagError("build_failed", `${name}: the build ${error.message}${lastWords && `: ${lastWords}`}`, {
      cause: error,
    });
  }
  await writeWhole(marker, basename(worktree));
  return worktree;
}
