import type { Stats } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { DiagError, fileError, validate } from "@diag/errors";
import type * as z from "zod";

// V8 holds no string above 512 MiB.
const MAX_TEXT_BYTES = 500 * 2 ** 20;

const JSON_SLIPS = [
  ["NI", "it may hold NaN or Infinity, which JSON lacks"],
  ["/#", "it may hold a comment"],
  ["]}", "a comma may come before a closing bracket"],
  ["`", "it may be wrapped in a Markdown fence"],
  ["'", "it may use single quotes"],
] as const;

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

/** Decodes UTF-8, or UTF-16 where a byte order mark says so (PowerShell's `>` writes it), and drops the mark. */
export function decodeText(bytes: Uint8Array): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return new TextDecoder("utf-16le").decode(bytes);
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return new TextDecoder("utf-16be").decode(bytes);
  return new TextDecoder().decode(bytes);
}

/** A text file that a user may have saved from any editor. Line endings are left as they are. */
export async function readText(path: string, maxBytes = MAX_TEXT_BYTES): Promise<string> {
  return decodeText(await readBytes(path, maxBytes));
}

/** `JSON.parse`, with errors that name `subject`. */
export function parseJson(text: string, subject: string): unknown {
  if (text.trim() === "") throw new DiagError("empty_file", `${subject}: the file is empty`);
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new DiagError("wrong_format", `${subject}: not valid JSON${whyNotJson(text, String(cause))}`, { cause });
  }
}

/** The place and the slip, from V8's complaint. That may quote binary input, so it is not repeated. */
function whyNotJson(text: string, complaint: string): string {
  const position = /at position (\d+)/.exec(complaint)?.[1];
  const line = position === undefined ? "" : ` at line ${text.slice(0, Number(position)).split("\n").length}`;
  const found = /Unexpected token '(.)'/.exec(complaint)?.[1] ?? text[Number(position)];
  if (complaint.includes("end of JSON input") || Number(position) >= text.trimEnd().length) return ": it is cut short";
  const slip = JSON_SLIPS.find(([characters]) => found !== undefined && characters.includes(found))?.[1];
  return slip !== undefined && /^\s*[[{`/#]/.test(text) ? `${line}: ${slip}` : line;
}

/** A JSON file, checked against `schema`. */
export async function readJson<T>(path: string, schema: z.ZodType<T>, maxBytes = MAX_TEXT_BYTES): Promise<T> {
  return validate(schema, parseJson(await readText(path, maxBytes), path), path);
}
