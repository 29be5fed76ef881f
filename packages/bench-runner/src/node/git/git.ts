import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { DiagError } from "@diag/calls";
import type { Commit, Lineage } from "../../model/saved-run.ts";

// Git hands its hooks these, and any git that inherits them works on the user's repository and on the commit in the
// making, wherever it runs: https://git-scm.com/docs/githooks#_description
const REPOSITORY_VARIABLES = /^GIT_(DIR|COMMON_DIR|WORK_TREE|IMPLICIT_WORK_TREE|INDEX_FILE|PREFIX)$/;

/** The caller's environment, without what ties git to the caller's checkout. */
export function envForWorktrees(): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLES.test(name)));
}

/** Runs git on the working folder's repository, and never on an index that a hook was given. */
export async function git(args: readonly string[], input = "", added: NodeJS.ProcessEnv = {}): Promise<string> {
  return runGit(process.cwd(), args, input, { ...process.env, GIT_INDEX_FILE: undefined, ...added });
}

/** Runs git on the repository that holds `cwd`. */
export function gitIn(cwd: string, args: readonly string[]): Promise<string> {
  return runGit(cwd, args, "", envForWorktrees());
}

async function runGit(cwd: string, args: readonly string[], input: string, env: NodeJS.ProcessEnv): Promise<string> {
  try {
    const options = { cwd, env: { ...env, GIT_OPTIONAL_LOCKS: "0" }, maxBuffer: Infinity };
    const running = promisify(execFile)("git", args, options);
    running.child.stdin?.on("error", () => undefined).end(input);
    return (await running).stdout.replace(/\n$/, "");
  } catch (cause) {
    const reason = String(cause).trim().split("\n").at(-1);
    throw new DiagError(
      "git_failed",
      `${cwd}: git ${args.find((word) => /^[a-z][a-z-]+$/.test(word))} failed: ${reason}`,
      { cause },
    );
  }
}

export async function commitOf(revision: string): Promise<Commit> {
  const id = await git(["rev-parse", "--verify", "--end-of-options", `${revision}^{commit}`]).catch(
    (cause: unknown) => {
      throw new DiagError("git_failed", `${revision}: no such commit. A shallow clone may have to fetch it first`, {
        cause,
      });
    },
  );
  const seconds = await git(["show", "--no-patch", "--no-show-signature", "--format=%ct", id]);
  return { id, committedAt: new Date(Number(seconds) * 1000).toISOString() };
}

/** The lineage of each of these commits, whose ids may be abbreviated, that the working folder's repository has with all its ancestors. */
export async function lineagesOf(commitIds: readonly string[]): Promise<Record<string, Lineage>> {
  const ids = commitIds.filter((id) => /^[0-9a-f]{7,64}$/.test(id));
  if (ids.length === 0 || (await git(["rev-parse", "--is-shallow-repository"]).catch(String)) !== "false") return {};
  const parentsFirst = [
    "rev-list",
    "--timestamp",
    "--parents",
    "--topo-order",
    "--reverse",
    "--ignore-missing",
    "--stdin",
  ];
  const lineages = new Map<string, Lineage>();
  for (const line of (await git(parentsFirst, `${ids.join("\n")}\n`).catch(() => "")).split("\n")) {
    const [seconds, id = "", ...parentIds] = line.split(" ");
    const parents = parentIds.flatMap((parent) => lineages.get(parent) ?? []);
    lineages.set(id, {
      latestSeconds: Math.max(Number(seconds), ...parents.map(({ latestSeconds }) => latestSeconds)),
      generation: 1 + Math.max(0, ...parents.map(({ generation }) => generation)),
    });
  }
  const lengths = [...new Set(ids.map(({ length }) => length))];
  const wanted = new Set(ids);
  return Object.fromEntries(
    [...lineages].flatMap(([id, lineage]) =>
      lengths.map((length) => [id.slice(0, length), lineage] as const).filter(([short]) => wanted.has(short)),
    ),
  );
}
