// Output is made under a hidden, random name and then moved into place, so that it appears whole or not at all.
import { randomBytes } from "node:crypto";
import { mkdir, readlink, realpath, rm, stat } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { fileError, systemCode } from "@diag/calls";

export const DRAFT_NAME = /^\.diag-[0-9a-f]{12}\.tmp$/;

export function draftIn(folder: string): string {
  return join(folder, `.diag-${randomBytes(6).toString("hex")}.tmp`);
}

/** Lends `work` an unused path in `folder`, and removes whatever it leaves there. Errors name `shownPath`. */
export async function withDraft<T>(folder: string, shownPath: string, work: (draft: string) => Promise<T>): Promise<T> {
  const draft = draftIn(folder);
  try {
    await makeFolder(folder);
    return await work(draft);
  } catch (error) {
    throw fileError(shownPath, error);
  } finally {
    await rm(draft, { recursive: true, force: true }).catch(() => undefined);
  }
}

/** `mkdir -p`. Node's own retries for ever where a folder exists but takes no children, as /proc does. */
export async function makeFolder(path: string): Promise<void> {
  const attempt = (): Promise<void> =>
    mkdir(path).catch(async (error: unknown) => {
      if (!(await stat(path).catch(() => undefined))?.isDirectory()) throw error;
    });
  await attempt().catch(async (error: unknown) => {
    if (systemCode(error) !== "ENOENT" || dirname(path) === path) throw error;
    await makeFolder(dirname(path));
    await attempt();
  });
}

/** A symbolic link stays one: what it points to is replaced, or created. */
export async function behindLinks(path: string): Promise<string> {
  try {
    return await realpath(path);
  } catch (error) {
    if (systemCode(error) !== "ENOENT") throw fileError(path, error);
    const dangling = await readlink(path).catch(() => undefined);
    return dangling === undefined ? resolve(path) : behindLinks(resolve(dirname(path), dangling));
  }
}
