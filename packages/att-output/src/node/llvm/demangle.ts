import { isProgram } from "@diag/io/node";
import { filesMatching, programDirs, runTool } from "./llvm-tools.ts";

/** Uses llvm-cxxfilt, or else c++filt. With neither, the symbols stay as they are. */
export async function demangle(symbols: readonly string[], signal: AbortSignal | undefined): Promise<string[]> {
  const program = [/^llvm-cxxfilt(-\d+)?$/, /^c\+\+filt$/]
    .flatMap((name) => programDirs().flatMap((dir) => filesMatching(dir, name)))
    .find(isProgram);
  const names: string[] = [];
  const input = symbols.map((symbol) => `${symbol}\n`).join("");
  if (program) await runTool(program, { args: [], input, signal, onLine: (line) => names.push(line) });
  return names.length === symbols.length ? names : [...symbols];
}
