import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { LIBRARIES, ROOT } from "../workspace.ts";
import { pnpm } from "./project.ts";

/** Builds and packs the published packages, and the bundle, once for all these tests. */
export function setup({ provide }) {
  const folder = mkdtempSync(join(tmpdir(), "diag-tarballs-"));
  pnpm(ROOT, "build");
  pnpm(ROOT, "bundle");
  for (const name of [...LIBRARIES, "cli"])
    pnpm(join(ROOT, "packages", name), "pack", "--out", join(folder, `${name}.tgz`));
  pnpm(ROOT, "pack", "--out", join(folder, "bundle.tgz"));
  provide("tarballs", folder);
  return () => rmSync(folder, { recursive: true });
}
