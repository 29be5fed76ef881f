import { fileURLToPath } from "node:url";
import { assetPath } from "@diag/assets";
import { buildAssets, workspacePackages } from "@diag/assets/build";

/** Tests run the sources, so the assets are all that has to be built first. */
export async function setup(): Promise<void> {
  await buildAssets(workspacePackages(fileURLToPath(new URL("../../..", import.meta.url))), assetPath(""));
}
