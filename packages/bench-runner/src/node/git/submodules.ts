import { existsSync } from "node:fs";
import { join } from "node:path";
import { gitIn } from "./git.ts";

/**
 * Checks out a worktree's submodules. Each is cloned from the user's own copy under `checkout` where that has the
 * commit, which needs no network and finds commits that were never pushed.
 */
export async function fillSubmodules(worktree: string, checkout: string): Promise<void> {
  if (!existsSync(join(worktree, ".gitmodules"))) return;
  const entries = (await gitIn(worktree, ["ls-tree", "-r", "-z", "HEAD"])).split("\0");
  for (const [, id = "", path = ""] of entries.map((entry) => /^160000 commit (\w+)\t(.*)$/s.exec(entry) ?? [])) {
    const [own, target] = [join(checkout, path), join(worktree, path)];
    if (id === "" || existsSync(join(target, ".git"))) continue;
    const hasCommit =
      existsSync(join(own, ".git")) && (await gitIn(own, ["cat-file", "-t", id]).catch(String)) === "commit";
    if (hasCommit) {
      await gitIn(worktree, ["clone", "--quiet", "--no-checkout", "--", own, target]);
      await gitIn(target, ["checkout", "--quiet", "--detach", id]);
      await fillSubmodules(target, own);
    } else {
      // Unlike --init, this registers nothing in the configuration that the worktree shares with the user.
      await gitIn(worktree, [
        "-c",
        "submodule.active=.",
        "submodule",
        "update",
        "--recursive",
        "--checkout",
        "--",
        path,
      ]);
    }
  }
}
