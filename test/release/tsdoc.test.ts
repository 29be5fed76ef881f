import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { programOf } from "../../scripts/tsdoc.ts";
import { undocumentedFields } from "../undocumented-fields.ts";
import { LIBRARIES } from "../workspace.ts";
import { projectWith } from "./project.ts";

test("an editor shows TSDoc on every field of the installed libraries' results", ({ onTestFinished }) => {
  const project = projectWith(LIBRARIES.map((name) => join(inject("tarballs"), `${name}.tgz`)));
  onTestFinished(() => rmSync(project, { recursive: true, force: true }));
  const files = LIBRARIES.flatMap((name) =>
    ["index", "core"].map((entry) => join(project, "node_modules/@diag", name, `dist/${entry}.d.ts`)),
  );
  const program = programOf(files);
  expect(files.flatMap((file) => undocumentedFields(program, file))).toEqual([]);
});
