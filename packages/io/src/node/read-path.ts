import type { Stats } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { DiagError, fileError, validate } from "@diag/calls";
import type * as z from "zod";
import { decodeText, MAX_TEXT_BYTES, parseJson } from "../text.ts";

/** `stat`, with an error that names the path. */
export async function statPath(path: string): Promise<Stats> {
  try {
    return await stat(path);
  } catch (error) {
    throw fileError(path, error);
  }
}

/** A whole file. One above `maxBytes` is refused before it is read. */
export async function readBytes(path: string, maxBytes = 2 ** 31 - 1): Promise<Buffer> {
  const { size } = await statPath(path);
  if (size > maxBytes) throw new DiagError("too_large", `${path}: has ${size} bytes, and the limit is ${maxBytes}`);
  try {
    return await readFile(path);
  } catch (error) {
    throw fileError(path, error);
  }
}

/** A text file that a user may have saved from any editor. Line endings are left as they are. */
export async function readText(path: string, maxBytes = MAX_TEXT_BYTES): Promise<string> {
  return decodeText(await readBytes(path, maxBytes));
}

/** A JSON file, checked against `schema`. */
export async function readJson<T>(path: string, schema: z.ZodType<T>, maxBytes = MAX_TEXT_BYTES): Promise<T> {
  return validate(schema, parseJson(await readText(path, maxBytes), path), path);
}
