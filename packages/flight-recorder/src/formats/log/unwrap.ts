// Text that is copied from a terminal has its long lines broken at the terminal's width, and only their first part has
// a prefix. Such a text is short, and its longest lines are many and of one length.
import { hasPrefix } from "./speaker.ts";

// torchrun draws rules of 60 characters, and no screen is wider than the second.
const [MIN_WIDTH, MAX_WIDTH] = [72, 320];
const MIN_FULL_LINES = 2;

/** Joins each line with its continuations. Empty lines after it take their places, so that all keep their numbers. */
export function unwrap(text: string): string {
  const lines = text.split(/\r?\n/);
  const width = lines.reduce((most, { length }) => Math.max(most, length), 0);
  // Some terminals pad every line to their width.
  const isFull = (line = ""): boolean => line.length === width && !line.endsWith("  ");
  const continues = lines.map((line, index) => isFull(lines[index - 1]) && line !== "" && !hasPrefix(line));
  if (width < MIN_WIDTH || width > MAX_WIDTH || continues.filter(Boolean).length < MIN_FULL_LINES) return text;
  for (let index = lines.length - 1; index > 0; index--) {
    if (continues[index]) [lines[index - 1], lines[index]] = [`${lines[index - 1]}${lines[index]}`, ""];
  }
  return lines.join("\n");
}
