// Reads TSDoc as an editor does, through the type checker.
import { readFileSync } from "node:fs";
import ts from "typescript";

const BASE_CONFIG = new URL("../tsconfig.base.json", import.meta.url);

export function programOf(files: readonly string[]): ts.Program {
  const { options } = ts.convertCompilerOptionsFromJson(
    JSON.parse(readFileSync(BASE_CONFIG, "utf8")).compilerOptions,
    ".",
  );
  return ts.createProgram(files, options);
}

/** What `file` exports, by name. */
export function exportsOf(program: ts.Program, file: string): Map<string, ts.Symbol> {
  const [checker, source] = [program.getTypeChecker(), program.getSourceFile(file)];
  const module = source && checker.getSymbolAtLocation(source);
  if (!module) throw new Error(`${file} is no module`);
  const original = (symbol: ts.Symbol): ts.Symbol =>
    symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
  return new Map(checker.getExportsOfModule(module).map((symbol) => [symbol.name, original(symbol)]));
}

/** On one line, and empty if there is none. */
export function docOf(checker: ts.TypeChecker, symbol: ts.Symbol): string {
  return ts.displayPartsToString(symbol.getDocumentationComment(checker)).replace(/\s*\n\s*/g, " ");
}
