import { defineConfig } from "tsup";
import { embedAssets, nodeBuild, workspacePackages } from "./packages/assets/src/node/build.ts";

await embedAssets(workspacePackages("."));

export default defineConfig({
  ...nodeBuild(workspacePackages(".")),
  entry: { diag: "packages/cli/src/main.ts" },
  clean: true,
});
