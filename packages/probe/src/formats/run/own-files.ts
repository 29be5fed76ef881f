// A run may be the trainer's own output folder, so a name alone never shows that a file is ours.
import { DiagError, isDiagError } from "@diag/calls";
import type * as z from "zod";
import { locate, type ReadableStore } from "../../model/store.ts";
import { readDocument } from "./run.ts";

const FOREIGN_CONTENT = new Set(["empty_file", "wrong_format", "too_large", "not_a_file"]);

/** Our document at `path`, "absent", or "foreign" where something else lies there. */
export async function findDocument<T extends object>(
  store: ReadableStore,
  path: string,
  schema: z.ZodType<T>,
): Promise<T | "absent" | "foreign"> {
  try {
    return await readDocument(store, path, schema);
  } catch (error) {
    if (isDiagError(error) && error.code === "not_found") return "absent";
    if (isDiagError(error) && FOREIGN_CONTENT.has(error.code)) return "foreign";
    throw error;
  }
}

/** The document that a write to `path` would replace. Rejects with `output_exists` if the file there is not ours. */
export async function replaceableDocument<T extends object>(
  store: ReadableStore,
  path: string,
  schema: z.ZodType<T>,
): Promise<T | undefined> {
  const found = await findDocument(store, path, schema);
  if (found === "foreign") throw new DiagError("output_exists", inTheWay(store, path));
  return found === "absent" ? undefined : found;
}

export function inTheWay(store: ReadableStore, path: string): string {
  return `${locate(store, path)}: is not what diag wrote there, so it is not replaced. Move it away, and try again`;
}

/** Whether `path` is free, holds these very bytes, or holds something else. */
export async function compareWith(
  store: ReadableStore,
  path: string,
  bytes: Uint8Array,
): Promise<"absent" | "same" | "other"> {
  try {
    return areEqual(await store.read(path), bytes) ? "same" : "other";
  } catch (error) {
    if (isDiagError(error) && error.code === "not_found") return "absent";
    if (isDiagError(error) && FOREIGN_CONTENT.has(error.code)) return "other";
    throw error;
  }
}

function areEqual(a: Uint8Array, b: Uint8Array): boolean {
  return a.length === b.length && a.every((byte, index) => byte === b[index]);
}
