import { isDiagError } from "@diag/calls";
import { type Folder, textOf } from "@diag/io";
import type { Host } from "./formats/reading.ts";
import { readSnapshotNames, snapshotFinder } from "./formats/viewer/snapshots.ts";
import type { Pictures } from "./model/pictures.ts";

// A larger file is generated code, which would only weigh the page down.
const MAX_SOURCE_BYTES = 2 * 2 ** 20;

/** The sources that can be had, from a viewer directory's copies or from the host. */
export function readSourceTexts(
  paths: readonly string[],
  viewerDir: Folder | undefined,
  host: Host,
): Pictures["sources"] {
  const findCopy = unlessBad(() => viewerDir && snapshotFinder(viewerDir, readSnapshotNames(viewerDir)));
  return paths.flatMap((path) => {
    const file = unlessBad(() => findCopy?.(path)) ?? host.findSource?.(path);
    const text = file && unlessBad(() => textOf(file, MAX_SOURCE_BYTES));
    return text ? [{ path, text }] : [];
  });
}

/** The page says which sources it lacks, so a file that cannot be read needs no other word. */
function unlessBad<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (isDiagError(error)) return undefined;
    throw error;
  }
}
