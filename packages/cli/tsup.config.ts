import { defineConfig } from "tsup";
import { bundledPackages, copyAssets, embedAssets } from "../assets/src/node/build.ts";

await embedAssets(bundledPackages("."));

export default defineConfig({
  entry: { diag: "src/main.ts" },
  format: "esm",
  target: "node20",
  clean: true,
  removeNodeProtocol: false,
  onSuccess: () => copyAssets(bundledPackages("."), "dist/assets"),
});
