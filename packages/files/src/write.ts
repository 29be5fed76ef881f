import { randomBytes } from "node:crypto";
import { lstat, mkdir, readlink, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { fileError, systemCode } from "@diag/errors";

type Content = string | Uint8Array | Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>;

/** Writes a file so that readers see the old content or the new, never a part. Creates missing folders. */
export function writeWhole(path: string, content: Content): Promise<void> {
  return replaceFile(path, (draft) => writeFile(draft, content, { flag: "a" }));
}

/** Has `write` make the file under a hidden name beside `path`, then moves it into place. */
export async function replaceFile<T>(path: string, write: (draft: string) => Promise<T>): Promise<T> {
  const existing = await stat(path).catch(() => undefined);
  // A pipe, a device or an open stream is written to, never replaced, even where the shell has sent it to a file.
  if ((existing && !existing.isFile()) || /^\/dev\/(stdout|stderr|fd\/\d+)$/.test(path)) {
    return write(path).catch((error: unknown) => Promise.reject(fileError(path, error)));
  }
  return withDraft(path, async (draft, target) => {
    const result = await write(draft);
    await rename(draft, target);
    return result;
  });
}

/**
 * Has `fill` make a folder under a hidden name beside `path`, then moves it into place. Whatever stood at `path`
 * is deleted, so the caller must first make sure that it is this tool's own earlier output.
 */
export function replaceFolder<T>(path: string, fill: (draft: string) => Promise<T>): Promise<T> {
  return withDraft(path, async (draft, target) => {
    await mkdir(draft);
    const result = await fill(draft);
    const earlier = (await lstat(target).catch(() => undefined)) ? `${draft}.old` : undefined;
    if (earlier) await rename(target, earlier);
    try {
      await rename(draft, target);
    } catch (error) {
      if (earlier) await rename(earlier, target);
      throw error;
    }
    if (earlier) await rm(earlier, { recursive: true, force: true });
    return result;
  });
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

async function withDraft<T>(path: string, work: (draft: string, target: string) => Promise<T>): Promise<T> {
  const target = await behindLinks(path);
  const draft = join(dirname(target), `.diag-${randomBytes(6).toString("hex")}.tmp`);
  try {
    await makeFolder(dirname(target));
    return await work(draft, target);
  } catch (error) {
    await rm(draft, { recursive: true, force: true }).catch(() => undefined);
    throw fileError(path, error);
  }
}

/** A symbolic link stays one: what it points to is replaced, or created. */
async function behindLinks(path: string): Promise<string> {
  try {
    return await realpath(path);
  } catch (error) {
    if (systemCode(error) !== "ENOENT") throw fileError(path, error);
    const dangling = await readlink(path).catch(() => undefined);
    return dangling === undefined ? resolve(path) : behindLinks(resolve(dirname(path), dangling));
  }
}
