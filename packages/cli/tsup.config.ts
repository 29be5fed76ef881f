import { defineConfig } from "tsup";
import { bundledPackages, embedAssets, finishBuild } from "../assets/src/node/build.ts";

await embedAssets(bundledPackages("."));

export default defineConfig({
  entry: { diag: "src/main.ts" },
  format: "esm",
  target: "node20",
  clean: true,
  removeNodeProtocol: false,
  metafile: true,
  onSuccess: () => finishBuild(bundledPackages(".")),
});
