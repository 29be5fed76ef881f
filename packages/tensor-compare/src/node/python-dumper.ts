import { readFileSync } from "node:fs";
import { assetPath } from "@diag/assets/node";

/**
 * The source of a one-file Python module, needing only PyTorch, that writes dumps for `compareDumps`.
 *
 * @example
 * await writeFile("diag_dump.py", pythonDumperSource());
 */
export function pythonDumperSource(): string {
  return readFileSync(assetPath("tensor-compare/diag_dump.py"), "utf8");
}
