import { randomUUID } from "node:crypto";
import { openSync, unlinkSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileError } from "@diag/calls";
import { makeFolder } from "./drafts.ts";

/** A new folder with a random name, all of whose content is diag's. */
export interface ScratchFolder {
  readonly path: string;
  remove(): Promise<void>;
}

export async function makeScratchFolder(prefix: string, parent: string = tmpdir()): Promise<ScratchFolder> {
  try {
    if (parent !== tmpdir()) await makeFolder(parent);
    const path = await mkdtemp(`${parent}/${prefix}`);
    return { path, remove: () => rm(path, { recursive: true, force: true }) };
  } catch (error) {
    throw fileError(parent, error);
  }
}

/** Lends `work` a scratch folder, and removes it however `work` ends. */
export async function withScratchFolder<T>(
  prefix: string,
  work: (path: string) => Promise<T>,
  parent?: string,
): Promise<T> {
  const folder = await makeScratchFolder(prefix, parent);
  try {
    return await work(folder.path);
  } finally {
    await folder.remove();
  }
}

/** A temporary file that is deleted while open, so that not even a kill leaves it behind. */
export function openNamelessFile(): number {
  const path = join(tmpdir(), `diag-${randomUUID()}`);
  const descriptor = openSync(path, "wx+", 0o600);
  unlinkSync(path);
  return descriptor;
}
