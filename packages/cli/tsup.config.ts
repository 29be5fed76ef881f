import { defineConfig } from "tsup";
import { buildAssets, bundledPackages } from "../assets/src/build.ts";

export default defineConfig({
  entry: { diag: "src/main.ts" },
  format: "esm",
  target: "node20",
  clean: true,
  removeNodeProtocol: false,
  onSuccess: () => buildAssets(bundledPackages("."), "dist/assets"),
});
