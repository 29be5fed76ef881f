import { fileURLToPath } from "node:url";
import { copyAssets, embedAssets, workspacePackages } from "@diag/assets/build";
import { assetPath } from "@diag/assets/node";

/** Tests run the sources, so the assets are all that has to be built first. */
export async function setup(): Promise<void> {
  const packages = workspacePackages(fileURLToPath(new URL("../../..", import.meta.url)));
  await embedAssets(packages);
  await copyAssets(packages, assetPath(""));
}
