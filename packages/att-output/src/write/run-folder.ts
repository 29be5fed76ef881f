import { randomBytes } from "node:crypto";
import { readdirSync, renameSync, rmSync } from "node:fs";
import { mkdir, readdir, realpath, rm } from "node:fs/promises";
import { join } from "node:path";
import { fileError, systemCode } from "@diag/errors";
import { replaceFolder } from "@diag/files";
import { MANIFEST_NAME } from "../read/viewer/manifest.ts";

const JSON_STEMS = [
  "filenames|code|occupancy|realtime|snapshots|warnings|wstates\\d+",
  "se\\d+_(sm\\d+_sl\\d+_wv\\d+|perfcounter)|(other_simd_se|shaderdata_)\\d+_\\d+",
];
const VIEWER_JSON = new RegExp(`^(${JSON_STEMS.join("|")})\\.json$`);

/**
 * Has `fill` write a run into a draft, then puts that in place of any earlier run in `dir`. Files that no writer of
 * viewer directories makes are kept. `isShared` says that `dir` is the user's own folder, which must stay where it is.
 */
export async function replaceRunFolder<T>(
  dir: string,
  isShared: boolean,
  fill: (draft: string) => Promise<T>,
): Promise<T> {
  const earlier = await readdir(dir).catch((error: unknown) => {
    if (systemCode(error) === "ENOENT") return undefined;
    throw fileError(dir, error);
  });
  const isOurs = (name: string): boolean =>
    VIEWER_JSON.test(name) || (/^source_\d+_/.test(name) && earlier?.includes("snapshots.json") === true);
  const isCurrent = earlier !== undefined && (await realpath(dir)) === process.cwd();
  if (earlier === undefined || (!isShared && !isCurrent && earlier.every(isOurs))) return replaceFolder(dir, fill);

  const draft = join(dir, `.diag-${randomBytes(6).toString("hex")}.tmp`);
  try {
    await mkdir(draft);
    const result = await fill(draft);
    moveInto(dir, draft, earlier.filter(isOurs));
    return result;
  } catch (error) {
    throw fileError(dir, error);
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

/** Synchronous, so that Ctrl-C cannot come between. The manifest goes first and comes last, so a mix is never read. */
function moveInto(dir: string, draft: string, stale: readonly string[]): void {
  for (const name of [MANIFEST_NAME, ...stale]) rmSync(join(dir, name), { force: true });
  const manifestLast = (a: string, b: string): number => Number(a === MANIFEST_NAME) - Number(b === MANIFEST_NAME);
  for (const name of readdirSync(draft).sort(manifestLast)) renameSync(join(draft, name), join(dir, name));
}
