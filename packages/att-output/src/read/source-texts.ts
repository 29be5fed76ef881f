import { isDiagError } from "@diag/calls";
import { readText } from "@diag/io/node";
import type { Pictures } from "../model/pictures.ts";
import { findSource, readSnapshotNames, snapshotFinder } from "./source-files.ts";

// A larger file is generated code, which would only weigh the page down.
const MAX_SOURCE_BYTES = 2 * 2 ** 20;

/** The sources that can be had, from a viewer directory's copies or from the resolved `roots`. */
export async function readSourceTexts(
  paths: readonly string[],
  viewerDir: string | undefined,
  roots: readonly string[],
): Promise<Pictures["sources"]> {
  const findCopy = await unlessBad(async () =>
    viewerDir === undefined ? undefined : snapshotFinder(viewerDir, readSnapshotNames(viewerDir)),
  );
  const sources: Pictures["sources"] = [];
  for (const path of paths) {
    const file = findCopy?.(path) ?? findSource(path, roots);
    const text = file && (await unlessBad(() => readText(file, MAX_SOURCE_BYTES)));
    if (text) sources.push({ path, text });
  }
  return sources;
}

/** The page says which sources it lacks, so a file that cannot be read needs no other word. */
function unlessBad<T>(read: () => Promise<T>): Promise<T | undefined> {
  return read().catch((error: unknown) => (isDiagError(error) ? undefined : Promise.reject(error)));
}
