import { fileURLToPath } from "node:url";

// Once bundled, this module sits in a flat `dist/`, beside that bundle's own assets.
const ASSET_ROOT = new URL(import.meta.url.endsWith(".ts") ? "../../built/" : "./assets/", import.meta.url);

/**
 * Where a copied asset lies, in the checkout, in a packed library and in the bundled CLI alike.
 * `name` starts with the folder name of the package that owns it: `assetPath("probe/diag_probe.py")`.
 */
export function assetPath(name: string): string {
  return fileURLToPath(new URL(name, ASSET_ROOT));
}
