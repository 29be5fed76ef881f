import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { LIBRARIES, ROOT } from "./workspace.ts";

const SOURCES = [...LIBRARIES.map((name) => [name, "src/index.ts"]), ["cli", "src/documents.ts"]];

test.each(SOURCES)("the JSON Schemas of %s are those of its zod schemas", async (name, source) => {
  const folder = join(ROOT, "packages", name);
  const files = [];
  for (const [exported, schema] of Object.entries(await import(join(folder, source)))) {
    if (!exported.endsWith("Schema")) continue;
    // The input side allows further fields, which a later release of the same version may add.
    const jsonSchema = schema.toJSONSchema({ io: "input", reused: "ref" });
    const title = jsonSchema.properties.schema.properties.name.const;
    files.push(`${title}.json`);
    await expect(`${JSON.stringify({ title, ...jsonSchema }, null, 2)}\n`).toMatchFileSnapshot(
      join(folder, "schemas", `${title}.json`),
    );
  }
  expect(files).not.toEqual([]);
  expect(readdirSync(join(folder, "schemas")).filter((file) => !files.includes(file))).toEqual([]);
});
