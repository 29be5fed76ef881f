import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { exportsOf, programOf } from "../scripts/tsdoc.ts";
import { describedSchema } from "./described-schema.ts";
import { undocumentedFields } from "./undocumented-fields.ts";
import { LIBRARIES, ROOT } from "./workspace.ts";

const pathOf = (name, source) => join(ROOT, "packages", name, "src", source);
const SOURCES = [...LIBRARIES.map((name) => [name, "index.ts"]), ["cli", "documents.ts"]];
const ENTRIES = [...SOURCES, ...LIBRARIES.map((name) => [name, "core.ts"])];
const program = programOf(ENTRIES.map(([name, source]) => pathOf(name, source)));
const checker = program.getTypeChecker();

function undescribed(node, path) {
  if (typeof node !== "object" || node === null) return [];
  const own = Object.entries(node.properties ?? {}).flatMap(([name, field]) =>
    field.description ? [] : `${path}.${name}`,
  );
  return [...own, ...Object.entries(node).flatMap(([key, inner]) => undescribed(inner, `${path}.${key}`))];
}

test.each(SOURCES)("the JSON Schemas of %s are its zod schemas, with every field described", async (name, source) => {
  const folder = join(ROOT, "packages", name, "schemas");
  const symbols = exportsOf(program, pathOf(name, source));
  const files = [];
  for (const [exported, schema] of Object.entries(await import(pathOf(name, source)))) {
    if (!exported.endsWith("Schema")) continue;
    const jsonSchema = describedSchema(schema, checker.getTypeOfSymbol(symbols.get(exported)), checker);
    const title = jsonSchema.properties.schema.properties.name.const;
    files.push(`${title}.json`);
    expect(undescribed(jsonSchema, title)).toEqual([]);
    await expect(`${JSON.stringify({ title, ...jsonSchema }, null, 2)}\n`).toMatchFileSnapshot(
      join(folder, `${title}.json`),
    );
  }
  expect(files).not.toEqual([]);
  expect(readdirSync(folder).filter((file) => !files.includes(file))).toEqual([]);
});

test.each(ENTRIES)("every field of the results of %s's %s has TSDoc", (name, source) => {
  expect(undocumentedFields(program, pathOf(name, source))).toEqual([]);
});
