import { DiagError } from "@diag/calls";
import { split } from "shlex";

/** Splits text by a POSIX shell's quoting, with no expansion. */
export function splitWords(text: string): string[] {
  try {
    return split(text);
  } catch (cause) {
    throw new DiagError("invalid_option", `${text}: a quote is not closed, or a backslash comes last`, { cause });
  }
}
