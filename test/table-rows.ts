import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import ts from "typescript";

const parse = (path) => ts.createSourceFile(path, readFileSync(path, "utf8"), ts.ScriptTarget.Latest, true);
const descendants = (node) => [node, ...node.getChildren().flatMap(descendants)];
const commentOf = (node) =>
  ts.getTextOfJSDocComment(ts.getJSDocCommentsAndTags(node).at(-1)?.comment)?.split("\n\n")[0].replaceAll("\n", " ");

/** The rows of each list in a `table.ts`, in order, with their files and the first paragraphs of their TSDoc. */
export function tableRows(tablePath) {
  const nodes = descendants(parse(tablePath));
  const row = ({ text: name }) => {
    const { parent } = nodes.find((node) => ts.isImportSpecifier(node) && node.name.text === name);
    const path = join(dirname(tablePath), parent.parent.parent.moduleSpecifier.text);
    const declarations = parse(path).statements.flatMap((one) => one.declarationList?.declarations ?? one);
    return { name, path, comment: commentOf(declarations.find((one) => one.name?.text === name)) };
  };
  const owner = (node) => (node.name ? node.name.text : owner(node.parent));
  return new Map(nodes.filter(ts.isArrayLiteralExpression).map((list) => [owner(list), list.elements.map(row)]));
}
