import { createPacer, type TaskOptions } from "@diag/calls";
import { type Source, textStreamOf } from "@diag/io";
import { unwrap } from "./unwrap.ts";

// No line that we know is half as long. A progress bar can make one of any length, which is then read in parts.
const MAX_LINE_LENGTH = 2 ** 14;
// Nobody pastes more than this from a terminal.
const MAX_PASTED_LENGTH = 2 ** 18;

export interface LineReader {
  /** Matches somewhere in every line that can begin a statement. It must have the `g` flag. */
  readonly trigger: RegExp;
  /** Whether a block is open, whose lines need not match. */
  readonly wantsEveryLine: boolean;
  read(text: string, line: number): void;
}

/** Hands `reader` the lines that it wants, and passes over the rest unsplit. */
export async function scanLines(
  source: Source,
  reader: LineReader,
  { signal }: TaskOptions,
): Promise<{ lineCount: number; endsMidLine: boolean }> {
  const pace = createPacer(signal);
  let [line, rest] = [1, ""];
  const scan = (text: string): void => {
    for (let at = 0; at < text.length; ) {
      reader.trigger.lastIndex = at;
      const wanted = reader.wantsEveryLine ? at : (reader.trigger.exec(text)?.index ?? text.length);
      let end = text.indexOf("\n", at);
      for (; end >= 0 && end < wanted; end = text.indexOf("\n", at)) [at, line] = [end + 1, line + 1];
      if (wanted === text.length) return;
      const start = Math.max(at, wanted - MAX_LINE_LENGTH);
      const stop = Math.min(end < 0 ? text.length : end, wanted + MAX_LINE_LENGTH);
      reader.read(text.slice(start, stop), line);
      at = stop === end ? stop + 1 : stop;
      if (stop === end) line++;
    }
  };
  const scanPiece = (piece: string): void => {
    const whole = piece.lastIndexOf("\n") + 1;
    const first = piece.indexOf("\n") + 1;
    // Joining only the broken line spares a copy of the whole piece.
    if (whole > 0) for (const text of [rest + piece.slice(0, first), piece.slice(first, whole)]) scan(text);
    rest = whole > 0 ? piece.slice(whole) : rest + piece;
    if (rest.length > 4 * MAX_LINE_LENGTH) {
      scan(rest);
      rest = rest.slice(-MAX_LINE_LENGTH);
    }
  };
  let [held, length] = ["", 0];
  try {
    for await (const piece of textStreamOf(source)) {
      await pace();
      [held, length] = [held + piece, length + piece.length];
      if (length <= MAX_PASTED_LENGTH) continue;
      scanPiece(held);
      held = "";
    }
  } finally {
    // What came before a damaged part is still read.
    const unwrapped = unwrap(held);
    for (const [text, number] of unwrapped ?? []) reader.read(text, number);
    if (unwrapped) line = held.split("\n").length;
    else scanPiece(held);
  }
  scan(rest);
  return { lineCount: rest === "" ? line - 1 : line, endsMidLine: rest !== "" };
}
