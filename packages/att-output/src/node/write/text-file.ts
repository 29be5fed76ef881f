import { closeSync, openSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { type FileKind, replaceFile } from "@diag/io/node";

const PIECE_CHARACTERS = 2 ** 20;

/**
 * Writes a file whole or not at all, from text that comes piece by piece and synchronously, as a sink gives it.
 * A name that ends in `.gz` gets a gzip member for each piece, which readers take as one stream.
 */
export function writeTextFile<T>(
  path: string,
  kind: FileKind,
  produce: (append: (text: string) => void) => Promise<T>,
): Promise<T> {
  return replaceFile(path, kind, async (draft) => {
    const file = openSync(draft, "a");
    let pending = "";
    const flush = (): void => {
      writeFileSync(file, path.endsWith(".gz") ? gzipSync(pending) : pending);
      pending = "";
    };
    try {
      const result = await produce((text) => {
        pending += text;
        if (pending.length >= PIECE_CHARACTERS) flush();
      });
      flush();
      return result;
    } finally {
      closeSync(file);
    }
  });
}
