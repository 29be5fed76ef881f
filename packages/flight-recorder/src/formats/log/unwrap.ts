// Text that is copied from a terminal has its long lines broken at the terminal's width, and only their first part has
// a prefix. Such a text is short, and its longest lines are many and of one length.
import { hasPrefix } from "./speaker.ts";

// torchrun draws rules of 60 characters, and no screen is wider than the second.
const [MIN_WIDTH, MAX_WIDTH] = [72, 320];
const MIN_FULL_LINES = 2;

/** The text's lines, each joined with its continuations and with its number, or undefined if it was not wrapped. */
export function unwrap(text: string): [text: string, line: number][] | undefined {
  const lines = text.split(/\r?\n/);
  const width = lines.reduce((most, { length }) => Math.max(most, length), 0);
  const continues = lines.map((line, index) => lines[index - 1]?.length === width && line !== "" && !hasPrefix(line));
  if (width < MIN_WIDTH || width > MAX_WIDTH || continues.filter(Boolean).length < MIN_FULL_LINES) return undefined;
  const joined: [text: string, line: number][] = [];
  for (const [index, line] of lines.entries()) {
    const last = joined.at(-1);
    if (last && continues[index]) last[0] += line;
    else joined.push([line, index + 1]);
  }
  return joined;
}
