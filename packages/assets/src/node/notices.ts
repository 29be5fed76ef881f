// Build time only. The licences of the packages whose code a build has inlined.
import { globSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Metafile } from "esbuild";

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;

/** The folders of the installed packages that have put any code into a build's output. */
export function inlinedPackages({ outputs }: Pick<Metafile, "outputs">): string[] {
  const used = Object.values(outputs).flatMap(({ inputs }) =>
    Object.entries(inputs).flatMap(([path, { bytesInOutput }]) => (bytesInOutput > 0 ? path : [])),
  );
  return [...new Set(used.flatMap((path) => PACKAGE_FOLDER.exec(resolve(path))?.[0] ?? []))];
}

export function writeNotices(packageFolders: readonly string[], path: string): void {
  const notices = [...new Set(packageFolders)].map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const files = globSync(["LICEN[CS]E*", "licen[cs]e*", "NOTICE*"], { cwd: folder });
    const texts = files.map((file) => readFileSync(join(folder, file), "utf8").trim());
    return [`${name} ${version} (${license})`, ...texts].join("\n\n");
  });
  const heading = "This build holds code of the packages below, each under its own licence.";
  writeFileSync(path, `${[heading, ...notices.sort()].join(`\n\n${"=".repeat(80)}\n`)}\n`);
}
