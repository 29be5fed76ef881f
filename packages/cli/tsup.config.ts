import { defineConfig } from "tsup";
import { bundledPackages, embedAssets, nodeBuild } from "../assets/src/node/build.ts";

await embedAssets(bundledPackages("."));

export default defineConfig({ ...nodeBuild(bundledPackages(".")), entry: { diag: "src/main.ts" }, clean: true });
