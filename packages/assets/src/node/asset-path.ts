import { fileURLToPath } from "node:url";

// Once bundled, this module sits in a flat `dist/`, beside that bundle's own assets.
const ASSET_ROOT = new URL(import.meta.url.endsWith(".ts") ? "../../built/" : "./assets/", import.meta.url);

/**
 * Where a copied asset lies, in the checkout and in the built CLI alike: `assetPath("cli/demo")`.
 * Only for the CLI. A library may be bundled into another program, and uses `embedFile`.
 */
export function assetPath(name: string): string {
  return fileURLToPath(new URL(name, ASSET_ROOT));
}
