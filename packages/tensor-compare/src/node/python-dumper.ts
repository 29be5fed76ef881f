import { embedFile } from "@diag/assets/node";

/**
 * The source of a one-file Python module, needing only PyTorch, that writes dumps for `compareDumps`.
 *
 * @example
 * await writeFile("diag_dump.py", pythonDumperSource());
 */
export function pythonDumperSource(): string {
  return embedFile("../../assets/diag_dump.py", import.meta.url).text;
}
