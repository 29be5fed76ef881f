import { rmSync } from "node:fs";
import { defineConfig } from "tsup";
import { bundledPackages, embedAssets, nodeBuild } from "../packages/assets/src/node/build.ts";
import { buildCommonJs } from "../packages/assets/src/node/commonjs.ts";

// Inlines the private packages' types, which users could not install.
const paths = {
  "@diag/io/node": ["../io/src/node/index.ts"],
  "@diag/page/node": ["../page/src/node/index.ts"],
  "@diag/*": ["../*/src/index.ts"],
};

/** The tsup configuration of every published library. Paths are relative to that library. */
export default defineConfig(async () => {
  rmSync("dist", { recursive: true, force: true });
  await embedAssets(bundledPackages("."));
  return [
    {
      ...nodeBuild(bundledPackages("."), buildCommonJs),
      entry: ["src/index.ts", "src/core.ts"],
      dts: { entry: "src/index.ts", compilerOptions: { paths } },
    },
    // Built apart, so that each entry's types are one whole file.
    { entry: ["src/core.ts"], dts: { only: true, compilerOptions: { paths } }, format: "esm" },
  ];
});
