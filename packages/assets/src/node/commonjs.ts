// Build time only. A library's CommonJS form, for loaders such as Jest's, which cannot take an ES module.
import { writeFile } from "node:fs/promises";
import { isBuiltin } from "node:module";
import { build, type Plugin } from "esbuild";
import { NATIVE_PACKAGES } from "./embed-plugin.ts";
import { inlinedPackages } from "./notices.ts";

const ENTRIES = ["index", "core"];

/** Such a loader has no `import()` either. */
const requireForImport: Plugin = {
  name: "require-for-import",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^[\w:/]+$/ }, ({ path, kind }) => {
      if (!isBuiltin(path) && !NATIVE_PACKAGES.includes(path)) return undefined;
      return kind === "dynamic-import" ? { path, namespace: "required" } : { path, external: true };
    });
    onLoad({ filter: /./, namespace: "required" }, ({ path }) => ({
      contents: `module.exports = require("${path}");`,
    }));
  },
};

/**
 * Converts the modules in `dist/`, into one file that both entries share. Several dependencies are ES modules only, so
 * all are inlined but zod, whose schemas the libraries export. Gives the folders of those packages.
 */
export async function buildCommonJs(): Promise<string[]> {
  const contents = ENTRIES.map((entry) => `export * as ${entry} from "./${entry}.js";`).join("\n");
  const { metafile } = await build({
    stdin: { contents, resolveDir: "dist" },
    outfile: "dist/library.cjs",
    metafile: true,
    bundle: true,
    platform: "node",
    target: "node20",
    mainFields: ["module", "main"],
    external: ["zod"],
    logOverride: { "empty-import-meta": "silent", "ignored-bare-import": "silent" },
    plugins: [requireForImport],
  });
  for (const entry of ENTRIES) {
    const code = `module.exports = { __esModule: true, ...require("./library.cjs").${entry} };\n`;
    await writeFile(`dist/${entry}.cjs`, code);
  }
  return inlinedPackages(metafile);
}
