import type { Stats } from "node:fs";
import { stat } from "node:fs/promises";
import { fileError } from "@diag/calls";

/** `stat`, with an error that names the path. */
export function statPath(path: string): Promise<Stats> {
  return stat(path).catch((error: unknown) => Promise.reject(fileError(path, error)));
}
