import ts from "typescript";
import { docOf, exportsOf } from "../scripts/tsdoc.ts";

/** The fields on which an editor shows nothing, in all that the functions of `file` give and in its types but options. */
export function undocumentedFields(program, file) {
  const checker = program.getTypeChecker();
  const [seen, bare] = [new Set(), new Map()];
  const isOurs = ({ declarations = [] }) =>
    declarations.some((one) => !/node_modules\/(?!@diag\/)(?!.*node_modules)/.test(one.getSourceFile().fileName));
  const visit = (type, path) => {
    if (seen.has(type)) return;
    seen.add(type);
    if (type.isUnion()) return type.types.map((member) => visit(member, path));
    if (!(type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection))) return;
    const inner = [
      ...(type.objectFlags & ts.ObjectFlags.Reference ? checker.getTypeArguments(type) : []),
      ...checker.getIndexInfosOfType(type).map((index) => index.type),
      ...type.getCallSignatures().map((signature) => signature.getReturnType()),
    ];
    for (const one of inner) visit(one, path);
    for (const field of type.getProperties().filter(isOurs)) {
      if (!docOf(checker, field)) bare.set(field.declarations[0], `${path}.${field.name}`);
      visit(checker.getTypeOfSymbol(field), `${path}.${field.name}`);
    }
  };
  for (const [name, symbol] of exportsOf(program, file)) {
    if (symbol.flags & ts.SymbolFlags.Function) visit(checker.getTypeOfSymbol(symbol), `${name}()`);
    else if (symbol.flags & ts.SymbolFlags.Type && !name.endsWith("Options"))
      visit(checker.getDeclaredTypeOfSymbol(symbol), name);
  }
  return [...bare].map(([node, path]) => {
    const source = node.getSourceFile();
    return `${source.fileName}:${source.getLineAndCharacterOfPosition(node.getStart()).line + 1} ${path}`;
  });
}
