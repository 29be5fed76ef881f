import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileStart, listFiles, replaceOwnFiles } from "@diag/io/node";
import { MANIFEST_NAME } from "../../formats/viewer/manifest.ts";
import { SNAPSHOTS_NAME } from "../../formats/viewer/snapshots.ts";
import { NOTES_NAME } from "../../model/capture-notes.ts";

const UNLISTED = /^(filenames|code|occupancy|realtime|snapshots|warnings|wstates\d|se\d+_perfcounter)\.json$/;

/**
 * Has `fill` write a run into a draft, then puts that in place of diag's earlier run in `dir`.
 * `isShared` says that `dir` is the user's own folder, which must stay where it is.
 */
export function replaceRunFolder<T>(
  dir: string,
  { isShared, compat }: { isShared: boolean; compat: boolean },
  fill: (draft: string) => Promise<T>,
): Promise<T> {
  const findOwn = async (): Promise<string[]> => ((await isOwnRun(dir, compat)) ? filesOfRun(dir) : []);
  return replaceOwnFiles(dir, { findOwn, index: MANIFEST_NAME, inPlace: isShared }, fill);
}

/**
 * rocprofv3's directories have the same names, so ours are known by their notes. With `compat` there are none, since
 * the bytes are those of AMD's Python writer; those are indented, where rocprofv3's are not.
 */
export async function isOwnRun(dir: string, compat: boolean): Promise<boolean> {
  if ((await fileStart(join(dir, NOTES_NAME)))?.startsWith('{"schema":{"name":"diag.att.warnings"')) return true;
  return compat && /^\{\n {2}"/.test((await fileStart(join(dir, "code.json"))) ?? "");
}

async function filesOfRun(dir: string): Promise<string[]> {
  const indexes = [MANIFEST_NAME, SNAPSHOTS_NAME].map((name) => readFile(join(dir, name), "utf8").catch(() => ""));
  const listed = new Set((await Promise.all(indexes)).join("").match(/"(se\d|other_simd_|shaderdata_|source_)[^"]*"/g));
  return listFiles(dir).filter((name) => UNLISTED.test(name) || listed.has(JSON.stringify(name)));
}
