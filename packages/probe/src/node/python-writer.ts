import { readFileSync } from "node:fs";
import { assetPath } from "@diag/assets/node";

/**
 * The source of the one-file Python writer, which needs nothing but Python 3.9.
 *
 * @example
 * await writeFile("diag_probe.py", pythonWriterSource());
 */
export function pythonWriterSource(): string {
  return readFileSync(assetPath("probe/diag_probe.py"), "utf8");
}
