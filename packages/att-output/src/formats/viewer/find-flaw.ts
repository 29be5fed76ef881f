import { createPacer, isDiagError } from "@diag/calls";
import { decodeText, type Folder, fileAt, openSource, readRange, type Source } from "@diag/io";
import { readManifest } from "./manifest.ts";

// Room for the closing brace, and a line ending or two after it.
const TAIL_BYTES = 8;

/** Names a file that a viewer directory lacks or has only a part of, without reading the waves. */
export async function findFlaw(dir: Folder, signal: AbortSignal | undefined): Promise<string | undefined> {
  const pace = createPacer(signal);
  try {
    const waveFiles = readManifest(dir).slots.flatMap((slot) => slot.files());
    for (const name of ["code.json", "occupancy.json", ...waveFiles]) {
      const file = fileAt(dir, name);
      if (!endsAsObject(file)) return `${file.path}: the file is cut short`;
      await pace();
    }
    return undefined;
  } catch (error) {
    if (isDiagError(error)) return error.message;
    throw error;
  }
}

function endsAsObject(file: Source): boolean {
  const bytes = openSource(file);
  try {
    const length = Math.min(TAIL_BYTES, bytes.size);
    return /\}\s*$/.test(decodeText(readRange(bytes, bytes.size - length, length, "its end")));
  } finally {
    bytes.close();
  }
}
