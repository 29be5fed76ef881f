import { copyFile, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import { withScratchFolder } from "@diag/io/node";
import type { Commit } from "../../model/saved-run.ts";
import { commitOf, git } from "./git.ts";

/** The tracked files as they are now, as a commit that no branch holds. The same edits give the same commit. */
export async function snapshotOfEdits(): Promise<Commit> {
  const head = await commitOf("HEAD");
  const tree = await withScratchFolder("diag-bench-", async (folder) => {
    const [index, env] = [await git(["rev-parse", "--git-path", "index"]), { GIT_INDEX_FILE: join(folder, "index") }];
    await copyFile(index, env.GIT_INDEX_FILE);
    // git trusts the times of files that are older than the index.
    const { atime, mtime } = await stat(index);
    await utimes(env.GIT_INDEX_FILE, atime, mtime);
    await git(["add", "--update", ":/"], "", env);
    return git(["write-tree"], "", env);
  });
  if (tree === (await git(["rev-parse", "HEAD^{tree}"]))) return head;
  const identity = ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "diag"],
    [`GIT_${role}_EMAIL`, "diag@example.invalid"],
    [`GIT_${role}_DATE`, head.committedAt],
  ]);
  const args = ["commit-tree", "--no-gpg-sign", "-p", head.id, "-m", "Uncommitted edits", tree];
  return commitOf(await git(args, "", Object.fromEntries(identity)));
}
