import { createPacer, type TaskOptions } from "@diag/calls";
import { type Source, textStreamOf } from "@diag/io";
import { unwrap } from "./unwrap.ts";
import { WordSieve } from "./word-sieve.ts";

// No line that we know is half as long. A progress bar can make one of any length, which is then read in parts.
const MAX_LINE_LENGTH = 2 ** 14;
// Nobody pastes more than this from a terminal.
const MAX_PASTED_LENGTH = 2 ** 18;
// What a web page or a chat makes of a space.
const NO_BREAK_SPACE = "\u00a0";
const NEWLINE = 10;

export interface LineReader {
  /** Every line that can begin a statement has one of these. */
  readonly triggers: readonly string[];
  /** Whether a block is open, whose lines need not have one. */
  readonly wantsEveryLine: boolean;
  read(text: string, line: number): void;
}

/** Hands `reader` the lines that it wants, and passes over the rest unsplit. */
export async function scanLines(
  source: Source,
  reader: LineReader,
  { signal }: TaskOptions,
): Promise<{ lineCount: number; endsMidLine: boolean }> {
  const [pace, scanner] = [createPacer(signal), new Scanner(reader)];
  // The start is held back until it is known whether that is all.
  let start: string | undefined = "";
  try {
    for await (const piece of textStreamOf(source, (lines) => start === undefined && scanner.passesOver(lines))) {
      await pace();
      const text: string = (start ?? "") + piece;
      start = start !== undefined && text.length <= MAX_PASTED_LENGTH ? text : undefined;
      if (start === undefined) scanner.addPiece(text);
    }
  } finally {
    // What came before a damaged part is still read.
    scanner.addPiece(start === undefined ? "" : unwrap(start.replaceAll(NO_BREAK_SPACE, " ")));
    scanner.scan(scanner.rest);
  }
  const endsMidLine = scanner.rest !== "";
  return { lineCount: endsMidLine ? scanner.line : scanner.line - 1, endsMidLine };
}

class Scanner {
  line = 1;
  /** The line that the last piece broke off in. */
  rest = "";
  private readonly reader: LineReader;
  private readonly trigger: RegExp;
  private readonly sieve: WordSieve;

  constructor(reader: LineReader) {
    this.reader = reader;
    this.trigger = new RegExp(reader.triggers.map((word) => word.replace(/[.()]/g, "\\$&")).join("|"), "g");
    this.sieve = new WordSieve(reader.triggers);
  }

  passesOver(lines: Uint8Array): boolean {
    if (this.reader.wantsEveryLine || this.sieve.findsAny(lines)) return false;
    this.line += countNewlines(lines);
    return true;
  }

  addPiece(piece: string): void {
    const whole = piece.lastIndexOf("\n") + 1;
    const first = piece.indexOf("\n") + 1;
    // Joining only the broken line spares a copy of the whole piece.
    if (whole > 0) for (const text of [this.rest + piece.slice(0, first), piece.slice(first, whole)]) this.scan(text);
    this.rest = whole > 0 ? piece.slice(whole) : this.rest + piece;
    if (this.rest.length <= 4 * MAX_LINE_LENGTH) return;
    this.scan(this.rest);
    this.rest = this.rest.slice(-MAX_LINE_LENGTH);
  }

  scan(text: string): void {
    const { reader, trigger } = this;
    for (let at = 0; at < text.length; ) {
      trigger.lastIndex = at;
      const wanted = reader.wantsEveryLine ? at : (trigger.exec(text)?.index ?? text.length);
      let end = text.indexOf("\n", at);
      for (; end >= 0 && end < wanted; end = text.indexOf("\n", at)) [at, this.line] = [end + 1, this.line + 1];
      if (wanted === text.length) return;
      const start = Math.max(at, wanted - MAX_LINE_LENGTH);
      const stop = Math.min(end < 0 ? text.length : end, wanted + MAX_LINE_LENGTH);
      reader.read(text.slice(start, stop), this.line);
      at = stop === end ? stop + 1 : stop;
      if (stop === end) this.line++;
    }
  }
}

/** Four bytes at a time: each newline becomes a zero byte, each zero byte a high bit, and a product adds those up. */
export function countNewlines(bytes: Uint8Array): number {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const end = bytes.length & ~3;
  let count = bytes.subarray(end).filter((byte) => byte === NEWLINE).length;
  for (let at = 0; at < end; at += 4) {
    const word = view.getInt32(at, true) ^ 0x0a0a0a0a;
    const zeros = ~(((word & 0x7f7f7f7f) + 0x7f7f7f7f) | word | 0x7f7f7f7f);
    count = (count + (Math.imul(zeros >>> 7, 0x01010101) >>> 24)) | 0;
  }
  return count;
}
