// A published package's `prepack`. Fills `pack/`, which pnpm packs in place of the package's folder.
import { cpSync, existsSync, globSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import "./require-build.mjs";

const ROOT = resolve(import.meta.dirname, "..");
const STAGE = "pack";
const SHIPPED = ["dist", "schemas", "CHANGELOG.md"];
/** Holds what the README links to, laid out as in the repository, so that those pages' own links hold. */
const MANUAL = "manual";
const LOCAL_LINK = /(?<=\]\(|\b(?:src|href)=")(?![a-z]+:)[^)"#\s]+/g;

rmSync(STAGE, { recursive: true, force: true });
for (const name of SHIPPED.filter(existsSync)) cpSync(name, join(STAGE, name), { recursive: true });
cpSync(join(ROOT, "LICENSE"), join(STAGE, "LICENSE"));
for (const types of globSync(`${STAGE}/dist/*.d.ts`)) cpSync(types, types.replace(/ts$/, "cts"));

const manifest = JSON.parse(readFileSync("package.json", "utf8"));
const publishConfig = { ...manifest.publishConfig, directory: undefined, linkDirectory: undefined };
const files = [...SHIPPED, MANUAL];
const published = { ...manifest, publishConfig, files, scripts: undefined, devDependencies: undefined };
writeFileSync(join(STAGE, "package.json"), JSON.stringify(published, null, 2));

const inManual = (path: string): string => join(MANUAL, relative(ROOT, path));
const linked = new Set<string>();

/** Notes what a page links to, and gives its text with those links as the packed README needs them. */
function followLinks(page: string): string {
  return readFileSync(page, "utf8").replace(LOCAL_LINK, (link) => {
    const target = resolve(dirname(page), link);
    // In code, the same characters are no link.
    if (!existsSync(target)) return link;
    linked.add(target);
    return inManual(target);
  });
}

writeFileSync(join(STAGE, "README.md"), followLinks(resolve("README.md")));
for (const path of linked) {
  if (statSync(path).isDirectory()) throw new Error(`${path}: a page that ships links to a folder. Link to a file`);
  cpSync(path, join(STAGE, inManual(path)));
  if (path.endsWith(".md")) followLinks(path);
}
