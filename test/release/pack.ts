import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { LIBRARIES, ROOT } from "../workspace.ts";
import { run } from "./project.ts";

/** Builds and packs the published packages, and the bundle, once for all these tests. */
export function setup({ provide }) {
  const folder = mkdtempSync(join(tmpdir(), "diag-tarballs-"));
  const { packageManager } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  const pnpm = (cwd, ...args) => run(["npx", "--yes", packageManager, ...args], cwd);
  pnpm(ROOT, "build");
  pnpm(ROOT, "bundle");
  for (const name of [...LIBRARIES, "cli"])
    pnpm(join(ROOT, "packages", name), "pack", "--out", join(folder, `${name}.tgz`));
  pnpm(ROOT, "pack", "--out", join(folder, "bundle.tgz"));
  provide("tarballs", folder);
  return () => rmSync(folder, { recursive: true });
}
