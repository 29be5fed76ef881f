import { globSync, rmSync } from "node:fs";
import { basename } from "node:path";
import { defineConfig } from "tsup";
import { bundledPackages, embedAssets, finishBuild } from "../packages/assets/src/node/build.ts";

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
  const entries = ["src/index.ts", "src/core.ts", ...globSync("src/**/*.worker.ts")];
  return [
    {
      entry: Object.fromEntries(entries.map((path) => [basename(path, ".ts"), path])),
      dts: { entry: "src/index.ts", compilerOptions: { paths } },
      format: "esm",
      target: "node20",
      removeNodeProtocol: false,
      metafile: true,
      onSuccess: () => finishBuild(bundledPackages(".")),
    },
    // Built apart, so that each entry's types are one whole file.
    { entry: ["src/core.ts"], dts: { only: true, compilerOptions: { paths } }, format: "esm" },
  ];
});
