import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";

/** A worker, or a file for another program, that a build carries inside its code. */
export interface EmbeddedFile {
  readonly name: string;
  /** For a built `NAME.worker.ts`, one script with all that it imports: a function that takes `require`. */
  readonly text: string;
  /** Only where the sources run, which use the file itself, and so never an outdated copy. */
  readonly path?: string;
}

/**
 * A build replaces each call with its result (see `embed-plugin.ts`), so write it just as in the example.
 *
 * @example
 * const driver = embedFile("../../assets/driver.py", import.meta.url);
 */
export function embedFile(relativePath: string, moduleUrl: string): EmbeddedFile {
  const path = fileURLToPath(new URL(relativePath, moduleUrl));
  return { name: basename(path), text: readFileSync(path, "utf8"), path };
}
