// Digits, with commas only where they part thousands.
const NUMBER = /^[-+]?(\d{1,3}(,\d{3})+|\d*)(\.\d*)?([eE][-+]?\d+)?$/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colours start with an escape.
const COLOUR = /\x1b\[[\d;]*m/g;

/** The first group of the last match, in the first of `outputs` that has one. Throws where there is no number. */
export function printedNumber(pattern: RegExp, outputs: readonly string[]): number {
  const everywhere = new RegExp(pattern, "gm");
  const matches = outputs.map((output) => [...output.replace(COLOUR, "").matchAll(everywhere)].at(-1));
  const match = matches.find((one) => one !== undefined);
  if (!match) throw new Error(`printed nothing that matches ${pattern.source}`);
  const text = (match[1] ?? match[0]).trim().replace(/[.,]$/, "");
  const value = NUMBER.test(text) && /\d/.test(text) ? Number(text.replaceAll(",", "")) : Number.NaN;
  if (!Number.isFinite(value))
    throw new Error(`printed "${text}" for ${pattern.source}, which is no number like 1,234.5`);
  return value;
}
