import { readdir } from "node:fs/promises";
import { join } from "node:path";
import type { TaskOptions, Warning } from "@diag/calls";
import { DiagError, fileError, isDiagError, validate } from "@diag/calls";
import { statPath } from "@diag/io/node";
import { listSome } from "@diag/terminal";
import * as z from "zod";
import { buildHistory } from "./analyse/build-history.ts";
import type { Side } from "./analyse/join-sides.ts";
import { lineagesOf } from "./measure/git.ts";
import { checkMetricNames, criteriaSchema, type VerdictOptions } from "./model/criteria.ts";
import type { BenchHistory } from "./model/history.ts";
import { readResultsFile } from "./read/results-file.ts";

/** The options of `followHistory`. */
export interface FollowHistoryOptions extends VerdictOptions, TaskOptions {}

// The search for change points takes time in the square of their number.
const MAX_FILES = 10_000;
// Our own reports and journals, which hold no further results.
const BESIDE_RESULTS = /\.(html|md|csv|journal)$/i;

/**
 * Follows saved results over commits, and marks where a benchmark's level changed. `paths` are files, or folders
 * of them; an unreadable file in a folder is a warning.
 *
 * @example
 * const history = await followHistory(["results/"]);
 * console.log(formatHistory(history));
 */
export async function followHistory(
  paths: readonly string[],
  options: FollowHistoryOptions = {},
): Promise<BenchHistory> {
  validate(z.array(z.string()).min(1), paths, "followHistory: paths", "invalid_option");
  const criteria = validate(criteriaSchema, options, "followHistory", "invalid_option");
  const listed = (await Promise.all(paths.map(listFolder))).flat();
  const isRead = (path: string): boolean => paths.includes(path) || /\.json(\.gz)?$/i.test(path);
  const files = listed.filter(isRead);
  const skipped = listed.filter((path) => !isRead(path) && !BESIDE_RESULTS.test(path));
  const unread = [...skipped];
  if (files.length > MAX_FILES) {
    throw new DiagError("too_large", `${paths[0]}: ${files.length} files, and the limit is ${MAX_FILES}`);
  }
  const sides: Side[] = [];
  const unreadable: Warning[] = [];
  for (const [done, file] of files.entries()) {
    options.signal?.throwIfAborted();
    options.onProgress?.({ label: "Reading results", done, total: files.length });
    try {
      sides.push({ label: file, experiment: await readResultsFile(file) });
    } catch (error) {
      if (paths.includes(file) || !isDiagError(error)) throw error;
      unread.push(file);
      unreadable.push({ code: "unreadable", message: error.message });
    }
  }
  if (sides.length === 0)
    throw new DiagError("no_results", unreadable[0]?.message ?? `${paths[0]}: holds no .json file`);
  checkMetricNames(
    sides.flatMap(({ experiment }) => experiment.metrics),
    criteria,
  );
  const commits = sides.flatMap(({ experiment: { origin, candidates } }) =>
    [origin, ...candidates].flatMap((one) => (one?.commit && !origin?.lineages[one.commit.id] ? one.commit.id : [])),
  );
  const history = buildHistory(sides, criteria, await lineagesOf(commits));
  if (skipped.length > 0)
    unreadable.push({ code: "skipped", message: `Not a .json file, and so not read: ${listSome(skipped)}.` });
  return {
    ...history,
    leftOut: [...unread, ...(history.leftOut ?? [])],
    warnings: [...unreadable, ...history.warnings],
  };
}

async function listFolder(path: string): Promise<string[]> {
  if (!(await statPath(path)).isDirectory()) return [path];
  const names = await readdir(path).catch((error: unknown) => Promise.reject(fileError(path, error)));
  return names
    .filter((name) => !name.startsWith("."))
    .sort(new Intl.Collator("en", { numeric: true }).compare)
    .map((name) => join(path, name));
}
