import { join } from "node:path";
import { createPacer, isDiagError } from "@diag/calls";
import { OpenFile } from "../file-bytes.ts";
import { readManifest } from "./manifest.ts";

const TAIL_BYTES = 8;

/** Names a file that a viewer directory lacks or has only a part of, without reading the waves. */
export async function findFlaw(dir: string, signal: AbortSignal | undefined): Promise<string | undefined> {
  const pace = createPacer(signal);
  try {
    const waveFiles = readManifest(dir).slots.flatMap((slot) => slot.files());
    for (const name of ["code.json", "occupancy.json", ...waveFiles]) {
      if (!endsAsObject(join(dir, name))) return `${join(dir, name)}: the file is cut short`;
      await pace();
    }
    return undefined;
  } catch (error) {
    if (isDiagError(error)) return error.message;
    throw error;
  }
}

function endsAsObject(path: string): boolean {
  const file = new OpenFile(path);
  try {
    const tail = Buffer.alloc(Math.min(TAIL_BYTES, file.size));
    return file
      .read(tail, file.size - tail.length)
      .toString()
      .trimEnd()
      .endsWith("}");
  } finally {
    file.close();
  }
}
