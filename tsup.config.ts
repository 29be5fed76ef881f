import { globSync } from "node:fs";
import { basename } from "node:path";
import { defineConfig } from "tsup";
import { embedAssets, finishBuild, workspacePackages } from "./packages/assets/src/node/build.ts";

// Workers are found by name beside the module that starts them, so the bundle is flat.
const workers = globSync("packages/*/src/**/*.worker.ts").map((path) => [basename(path, ".ts"), path]);

await embedAssets(workspacePackages("."));

export default defineConfig({
  entry: { diag: "packages/cli/src/main.ts", ...Object.fromEntries(workers) },
  format: "esm",
  target: "node20",
  clean: true,
  removeNodeProtocol: false,
  // Bundled CommonJS dependencies call require() for Node's own modules.
  banner: {
    js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);',
  },
  metafile: true,
  onSuccess: () => finishBuild(workspacePackages(".")),
});
