// Runs in a library's folder, after its build. TypeScript writes a zod schema's inferred type without the TSDoc of its
// fields, since they pass through a mapped type. This puts it back, so that users see it through `z.infer`.
import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import ts from "typescript";
import { docOf, programOf } from "./tsdoc.ts";

const ENTRIES = ["index", "core"];
const sourceOf = (entry: string): string => resolve(`src/${entry}.ts`);
const program = programOf(ENTRIES.map(sourceOf));
const checker = program.getTypeChecker();

const constants = program.getSourceFiles().flatMap((file) => (file.isDeclarationFile ? [] : constantsIn(file)));

for (const entry of ENTRIES) {
  const path = `dist/${entry}.d.ts`;
  const text = readFileSync(path, "utf8");
  const file = ts.createSourceFile(path, text, ts.ScriptTarget.Latest, true);
  const docs = new Map<ts.Node, string>();
  for (const { name, type } of constantsIn(file)) {
    // The bundler numbers a name that two modules use. Their fields then tell which is meant.
    const sourceName = name.getText().replace(/\$\d+$/, "");
    for (const original of constants.filter((one) => ts.isIdentifier(one.name) && one.name.text === sourceName)) {
      const found = type && docsFor(type, checker.getTypeAtLocation(original.name));
      for (const [field, doc] of found ?? []) docs.set(field, doc);
    }
  }
  const fields = [...docs].sort(([a], [b]) => a.pos - b.pos);
  const pieces = fields.map(([field, doc], index) => {
    const indent = " ".repeat(file.getLineAndCharacterOfPosition(field.getStart()).character);
    return `${text.slice(fields[index - 1]?.[0].getStart() ?? 0, field.getStart())}/** ${doc} */\n${indent}`;
  });
  writeFileSync(path, pieces.join("") + text.slice(fields.at(-1)?.[0].getStart() ?? 0));
}

function constantsIn(file: ts.SourceFile): ts.VariableDeclaration[] {
  return file.statements.filter(ts.isVariableStatement).flatMap(({ declarationList }) => declarationList.declarations);
}

/** Walks a written type beside the one that it was written from. `undefined` if their fields differ. */
function docsFor(written: ts.Node, type: ts.Type): [ts.Node, string][] | undefined {
  if (ts.isTypeOperatorNode(written)) return docsFor(written.type, type);
  if (ts.isTypeLiteralNode(written)) {
    const fields = written.members.filter(ts.isPropertySignature);
    return allOf(fields, (field) => {
      const symbol = type.getProperty(field.name.getText().replace(/^"|"$/g, ""));
      const inner = symbol && docsFor(field.type ?? field.name, checker.getTypeOfSymbol(symbol));
      const doc = symbol && ts.getJSDocCommentsAndTags(field).length === 0 && docOf(checker, symbol);
      return inner && doc ? [[field, doc], ...inner] : inner;
    });
  }
  const [writtenParts = [], parts] = ts.isIntersectionTypeNode(written)
    ? [written.types, type.isIntersection() ? type.types : []]
    : [argumentsOf(written), isReference(type) ? checker.getTypeArguments(type) : []];
  return allOf(writtenParts, (part, index) => (parts[index] ? docsFor(part, parts[index]) : []));
}

function argumentsOf(written: ts.Node): readonly ts.Node[] | undefined {
  if (ts.isTupleTypeNode(written)) return written.elements;
  return ts.isTypeReferenceNode(written) ? written.typeArguments : [];
}

function isReference(type: ts.Type): type is ts.TypeReference {
  return (
    (type.flags & ts.TypeFlags.Object) !== 0 && ((type as ts.ObjectType).objectFlags & ts.ObjectFlags.Reference) !== 0
  );
}

function allOf<T, U>(items: readonly T[], find: (item: T, index: number) => U[] | undefined): U[] | undefined {
  const found = items.map(find);
  return found.every((one) => one !== undefined) ? found.flat() : undefined;
}
