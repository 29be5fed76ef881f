import { lstatSync, mkdirSync, readdirSync, readFileSync, renameSync, rmdirSync, rmSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { DiagError, fileError, systemCode } from "@diag/calls";
import { behindLinks, DRAFT_NAME, withDraft } from "./drafts.ts";

/** What of an output folder may go. Names are relative to it, with forward slashes. */
export interface FolderClaim {
  /** The files and empty folders that diag can show that it wrote there. `fresh` are those about to come. */
  findOwn(fresh: readonly string[]): Promise<Iterable<string>>;
  /** The file that readers open first. It goes first and comes last, so that no mix is ever read. */
  readonly index?: string | undefined;
  /** The folder is the user's own, and stays where it is, whatever it holds. */
  readonly inPlace?: boolean | undefined;
}

/**
 * Has `fill` write into a draft, and puts that in place of diag's earlier files in `path`. All other files stay.
 * If one of them has the name of a new file and other bytes, nothing changes, and the call rejects with `output_exists`.
 */
export async function replaceOwnFiles<T>(
  path: string,
  claim: FolderClaim,
  fill: (draft: string) => Promise<T>,
): Promise<T> {
  const folder = await behindLinks(path);
  const isNew = kindAt(folder) === undefined;
  const inPlace = !isNew && (claim.inPlace || folder === process.cwd() || !holdsOnly(folder, await claim.findOwn([])));
  return withDraft(inPlace ? folder : dirname(folder), path, async (draft) => {
    await mkdir(draft);
    const result = await fill(draft);
    const own = new Set(kindAt(folder) === undefined ? [] : await claim.findOwn(listFiles(draft)));
    // Synchronous from here on, so that Ctrl-C cannot come between.
    if (!inPlace && holdsOnly(folder, own)) swap(folder, draft);
    else moveInto(folder, draft, own, claim.index, path);
    return result;
  });
}

/** Every file, link and empty folder below `folder`, but for drafts. Links are not followed. */
export function listFiles(folder: string): string[] {
  return [...walk(folder, "")];
}

/** Removes files that the caller has shown to be diag's own, and the folders below `folder` that this empties. */
export function removeOwnFiles(folder: string, names: Iterable<string>): void {
  const parents = new Set<string>();
  for (const name of names) {
    const path = join(folder, name);
    try {
      if (kindAt(path) === "folder") removeEmptyFolder(path);
      else rmSync(path, { force: true });
    } catch (error) {
      throw fileError(path, error);
    }
    for (let parent = dirname(name); parent !== dirname(parent); parent = dirname(parent)) parents.add(parent);
  }
  for (const parent of [...parents].sort().reverse()) removeEmptyFolder(join(folder, parent));
}

/** Removes a folder, unless it holds anything or is a link. */
export function removeEmptyFolder(path: string): void {
  try {
    rmdirSync(path);
  } catch (error) {
    if (!["ENOENT", "ENOTEMPTY", "EEXIST", "ENOTDIR"].includes(systemCode(error) ?? "")) throw fileError(path, error);
  }
}

function* walk(root: string, below: string): Generator<string> {
  const entries = entriesOf(join(root, below));
  if (entries.length === 0 && below !== "") yield below;
  for (const entry of entries) {
    const name = below === "" ? entry.name : `${below}/${entry.name}`;
    if (entry.isDirectory()) yield* walk(root, name);
    else yield name;
  }
}

function entriesOf(folder: string): { name: string; isDirectory(): boolean }[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).filter(({ name }) => !DRAFT_NAME.test(name));
  } catch (error) {
    if (systemCode(error) === "ENOENT") return [];
    throw fileError(folder, error);
  }
}

function holdsOnly(folder: string, own: Iterable<string>): boolean {
  const known = new Set(own);
  for (const name of walk(folder, "")) if (!known.has(name)) return false;
  return true;
}

function kindAt(path: string): "folder" | "file" | "other" | undefined {
  try {
    const stats = lstatSync(path);
    return stats.isDirectory() ? "folder" : stats.isFile() ? "file" : "other";
  } catch {
    return undefined;
  }
}

function swap(folder: string, draft: string): void {
  const earlier = kindAt(folder) === undefined ? undefined : `${draft}.old`;
  if (earlier) renameSync(folder, earlier);
  try {
    renameSync(draft, folder);
  } catch (error) {
    if (earlier) renameSync(earlier, folder);
    throw error;
  }
  if (earlier) rmSync(earlier, { recursive: true, force: true });
}

function moveInto(folder: string, draft: string, own: Set<string>, index: string | undefined, shown: string): void {
  const indexLast = (a: string, b: string): number => Number(a === index) - Number(b === index);
  const fresh = listFiles(draft).sort(indexLast);
  const clash = fresh.map((name) => obstacle(folder, draft, name, own)).find((name) => name !== undefined);
  if (clash !== undefined) {
    const advice = "Choose another folder, or remove it";
    throw new DiagError("output_exists", `${join(shown, clash)}: is in the way, and diag did not write it. ${advice}`);
  }
  removeOwnFiles(folder, [...own].sort(indexLast).reverse());
  for (const name of fresh) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    if (kindAt(join(folder, name)) === undefined) renameSync(join(draft, name), join(folder, name));
  }
}

/** What stands where the new file `name`, or a folder above it, must go. */
function obstacle(folder: string, draft: string, name: string, own: Set<string>): string | undefined {
  for (let parent = dirname(name); parent !== "."; parent = dirname(parent)) {
    if ((kindAt(join(folder, parent)) ?? "folder") !== "folder" && !own.has(parent)) return parent;
  }
  const [earlier, fresh] = [join(folder, name), join(draft, name)];
  const kind = kindAt(earlier);
  if (kind === undefined || own.has(name)) return undefined;
  const isSame = kind === kindAt(fresh) && (kind === "folder" || readFileSync(earlier).equals(readFileSync(fresh)));
  return isSame ? undefined : name;
}
