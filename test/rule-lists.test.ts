import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tableRows } from "./table-rows.ts";
import { LIBRARIES, ROOT } from "./workspace.ts";

// `<!-- rules: LIBRARY LIST... -->` in a page stands for those lists of that library's table. `-u` writes them anew.
const LISTING = /(<!-- rules: (\S+) (.*) -->\n)[\s\S]*?(<!-- end -->)/g;
const pages = globSync(join(ROOT, "docs/*.md")).map((path) => [path, readFileSync(path, "utf8")]);

function listOf(library, lists) {
  const table = tableRows(join(ROOT, "packages", library, "src/rules/table.ts"));
  const rows = lists.flatMap((list) => table.get(list));
  expect(rows.filter(({ comment }) => !comment).map(({ name }) => name)).toEqual([]);
  return rows.map(({ comment }) => `- ${comment}\n`).join("");
}

test.each(LIBRARIES)("the docs list the rules of %s's table, each by its comment", async (library) => {
  const own = pages.filter(([, text]) => text.includes(`<!-- rules: ${library} `));
  expect(own).not.toEqual([]);
  for (const [path, text] of own) {
    const fill = (_, opening, owner, lists, closing) => `${opening}\n${listOf(owner, lists.split(" "))}\n${closing}`;
    await expect(text.replace(LISTING, fill)).toMatchFileSnapshot(path);
  }
});
