import { locateDumps } from "./read/find-dumps.ts";

/**
 * `dir` if it holds dumps, else its only subfolder that does. Throws `no_dumps` if none does, and
 * `ambiguous_folder` if several do.
 *
 * @example
 * findDumpFolder("dumps"); // "dumps/dump_20260101_120000"
 */
export function findDumpFolder(dir: string): string {
  return locateDumps(dir).dir;
}
