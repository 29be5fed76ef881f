import { DiagError } from "@diag/calls";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

// V8 holds no string above 512 MiB.
export const MAX_TEXT_BYTES = 500 * 2 ** 20;

/** UTF-8, or UTF-16 where a byte order mark says so (PowerShell's `>` writes it). https://encoding.spec.whatwg.org/#decode */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}

/** `JSON.parse`, with errors that name `subject`. */
export function parseJson(text: string, subject: string): unknown {
  if (text.trim() === "") throw new DiagError("empty_file", `${subject}: the file is empty`);
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new DiagError("wrong_format", `${subject}: not valid JSON: ${(cause as SyntaxError).message}`, { cause });
  }
}
