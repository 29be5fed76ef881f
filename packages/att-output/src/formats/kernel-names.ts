import { type CodeIndex, isFunctionLabel } from "../model/code-index.ts";
import type { Reading } from "./reading.ts";

const isMangled = (name: string): boolean => name.startsWith("_Z");

/** rocprofv3 puts the C++ name in the source column of a function's label. Any other needs the host. */
export async function demangled(symbols: readonly string[], code: CodeIndex, reading: Reading): Promise<string[]> {
  if (!symbols.some(isMangled)) return [...symbols];
  const byLabel = new Map(code.rows.filter(isFunctionLabel).map(({ isa, source }) => [isa.slice(2), source]));
  const names = symbols.map((symbol) => (isMangled(symbol) && byLabel.get(symbol)) || symbol);
  return (names.some(isMangled) && (await reading.host.demangle?.(names, reading.signal))) || names;
}
