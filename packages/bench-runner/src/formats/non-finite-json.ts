import { parseJson } from "@diag/io";

/** JSON as Python and Google Benchmark write it, with a bare NaN or Infinity. Each becomes `standIn`. */
export function parseNonFiniteJson(text: string, path: string, standIn: string | null = null): unknown {
  const strict = text.replace(/"(?:[^"\\]|\\.)*"|-?(?:NaN|Infinity)/g, (word) =>
    word.startsWith('"') ? word : JSON.stringify(standIn),
  );
  return parseJson(strict, path);
}
