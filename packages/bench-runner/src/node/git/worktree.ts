// A linked worktree shares the user's objects and settings, so it suits shallow and partial clones and LFS. But git keeps
// its HEAD and index in the user's repository, and lists it there. That folder works from anywhere, as long as its
// `commondir` leads back: https://git-scm.com/docs/gitrepository-layout
import { cp, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { git, gitIn } from "./git.ts";

/** Checks a commit out in the empty folder `worktree`, and leaves nothing of that in the user's repository. */
export async function checkOut(commitId: string, worktree: string): Promise<void> {
  const [stub, own] = [join(worktree, "diag-bench"), join(worktree, ".git")];
  await git(["worktree", "add", "--no-checkout", "--detach", stub, commitId]);
  try {
    const registration = await gitIn(stub, ["rev-parse", "--absolute-git-dir"]);
    await cp(registration, own, { recursive: true });
    await writeFile(join(own, "commondir"), `${resolve(registration, "../..")}\n`);
  } finally {
    await git(["worktree", "remove", "--force", stub]);
  }
  await gitIn(worktree, ["reset", "--hard", "--quiet", "--no-recurse-submodules"]);
}
