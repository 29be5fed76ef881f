import { cpSync, globSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { buildSync } from "esbuild";
import ts from "typescript";
import { afterAll, beforeAll, describe, expect, inject, test } from "vitest";
import { LIBRARIES, ROOT, TOOL_OF } from "../workspace.ts";
import { oldestNode, projectWith, run } from "./project.ts";

const bin = (name) => join(ROOT, "node_modules/.bin", name);

// The compiler lists the members of an inferred union or enum in the order in which it first met them, anywhere.
const sortAlternatives = (context) =>
  function visit(node) {
    const { factory } = context;
    const visited = ts.visitEachChild(node, visit, context);
    const textOf = (member) => ts.createPrinter().printNode(ts.EmitHint.Unspecified, member, node.getSourceFile());
    const sorted = (members) => members.toSorted((a, b) => (textOf(a) < textOf(b) ? -1 : 1));
    if (ts.isUnionTypeNode(visited)) return factory.updateUnionTypeNode(visited, sorted(visited.types));
    const isEnum = ts.isTypeLiteralNode(visited) && node.parent.typeName?.getText() === "z.ZodEnum";
    return isEnum ? factory.updateTypeLiteralNode(visited, sorted(visited.members)) : visited;
  };

describe.each(LIBRARIES)("the tarball of %s", (name) => {
  const tarball = join(inject("tarballs"), `${name}.tgz`);
  let project = "";
  const installed = (...path) => join(project, "node_modules/@diag", name, ...path);
  beforeAll(() => {
    project = projectWith([tarball], oldestNode());
  });
  afterAll(() => rmSync(project, { recursive: true, force: true }));

  test("passes publint and attw", () => {
    expect(run([bin("publint"), "--strict", tarball], project)).toContain("All good");
    expect(run([bin("attw"), tarball, "--profile", "node16"], project)).toContain("node16 (from ESM)");
  });

  test("has a licence, notices and a README, and imports no package of ours", () => {
    expect(readFileSync(installed("LICENSE"), "utf8")).toMatch(/^MIT License/);
    expect(readFileSync(installed("README.md"), "utf8")).toContain(`@diag/${name}`);
    expect(readFileSync(installed("dist/NOTICES.txt"), "utf8")).toMatch(/^uplot .*\(MIT\)\n\nThe MIT License/m);
    const imports = (file) =>
      readFileSync(installed(file), "utf8").match(/^(?!\s*\*).*(from |import\()["']@diag\/.*/gm) ?? [];
    expect(globSync("dist/*.{js,cjs,ts}", { cwd: installed() }).flatMap(imports)).toEqual([]);
  });

  test.each([
    ["index", ""],
    ["core", "/core"],
  ])("has the API of the report on its %s in api/", async (entry, suffix) => {
    const path = installed(`dist/${entry}.d.ts`);
    const declarations = ts.createSourceFile(path, readFileSync(path, "utf8"), ts.ScriptTarget.Latest, true);
    // Without comments, and with one export on a line, the report changes only where the API does.
    const report = ts
      .createPrinter({ removeComments: true })
      .printFile(ts.transform(declarations, [sortAlternatives]).transformed[0])
      .replace(
        /^(export (?:type )?{) (.*) };$/gm,
        (_, opening, names) => `${opening}\n    ${names.replaceAll(", ", ",\n    ")}\n};`,
      );
    const page = [`# The public API of @diag/${name}${suffix}`, "", "```ts", `${report}\`\`\``, ""].join("\n");
    await expect(page).toMatchFileSnapshot(join(ROOT, "api", `${name}${suffix.replace("/", ".")}.api.md`));
  });

  test("exports every value that its types promise, and its JSON Schemas", () => {
    const [, promised] = /^export { (.*) };$/m.exec(readFileSync(installed("dist/index.d.ts"), "utf8"));
    const script = `import * as all from "@diag/${name}"; console.log(Object.keys(all).join(", "))`;
    expect(run([oldestNode(), "--input-type=module", "-e", script], project).trim()).toBe(promised);
    const [schema] = globSync("*.json", { cwd: join(ROOT, "packages", name, "schemas") });
    expect(run([oldestNode(), "-p", `require("@diag/${name}/schemas/${schema}").title`], project)).toBe(
      `${basename(schema, ".json")}\n`,
    );
  });

  test("has a core that bundles for a browser, and type-checks without Node's types", () => {
    writeFileSync(join(project, "page.ts"), `export * from "@diag/${name}/core";`);
    const options = { absWorkingDir: project, bundle: true, write: false, platform: "browser", format: "esm" };
    expect(buildSync({ entryPoints: ["page.ts"], ...options }).outputFiles[0].text).toContain("memoryFolder");
    run([bin("tsc"), "page.ts", "--noEmit", "--strict", "--module", "nodenext", "--lib", "es2023,dom"], project);
  });

  test("type-checks and runs its README's first example, alone, on the oldest Node", () => {
    const [, code, printed] = /```ts\n([\s\S]*?)```[\s\S]*?```text\n([\s\S]*?)```/.exec(
      readFileSync(installed("README.md"), "utf8"),
    );
    writeFileSync(join(project, "example.ts"), code);
    cpSync(join(ROOT, "packages/cli/assets/demo", TOOL_OF[name]), join(project, TOOL_OF[name]), { recursive: true });
    const types = ["--types", "node", "--typeRoots", join(ROOT, "node_modules/@types")];
    run(
      [bin("tsc"), "example.ts", "--strict", "--module", "nodenext", "--target", "es2023", "--lib", "es2023", ...types],
      project,
    );
    expect(run([oldestNode(), "example.js"], project, oldestNode()).slice(0, printed.length)).toBe(printed);
  });
});
