import { embedFile } from "@diag/assets/node";

/**
 * The source of the one-file Python writer, which needs nothing but Python 3.9.
 *
 * @example
 * await writeFile("diag_probe.py", pythonWriterSource());
 */
export function pythonWriterSource(): string {
  return embedFile("../../assets/diag_probe.py", import.meta.url).text;
}
