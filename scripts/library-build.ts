import { defineConfig } from "tsup";
import { buildAssets, bundledPackages } from "../packages/assets/src/build.ts";

/** The tsup configuration of every published library. Paths are relative to that library. */
export default defineConfig({
  entry: ["src/index.ts", "src/*.worker.ts"],
  // `paths` inlines the private packages' types, which users could not install.
  dts: {
    entry: "src/index.ts",
    compilerOptions: {
      paths: {
        "@diag/*": ["../*/src/index.ts", "../*/index.ts"],
        "@diag/io/node": ["../io/src/node/index.ts"],
        "@diag/page/node": ["../page/src/node/index.ts"],
      },
    },
  },
  format: "esm",
  target: "node20",
  clean: true,
  removeNodeProtocol: false,
  onSuccess: () => buildAssets(bundledPackages("."), "dist/assets"),
});
