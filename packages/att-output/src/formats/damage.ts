import type { Warning } from "@diag/calls";
import { isDiagError } from "@diag/calls";

/** Turns the error of one bad input file into a warning, so that the others are still read. Rethrows all else. */
export function asDamage(error: unknown, consequence: string, code = "damaged_file"): Warning {
  if (!isDiagError(error) || ["no_scratch_space", "disk_full"].includes(error.code)) throw error;
  return { code, message: `${error.message.replace(/(?<![.?])$/, ".")} ${consequence}.` };
}
