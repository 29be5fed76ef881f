import { readdir } from "node:fs/promises";
import { join } from "node:path";
import type { TaskOptions, Warning } from "@diag/calls";
import { DiagError, fileError, isDiagError, validate } from "@diag/calls";
import { statPath } from "@diag/io/node";
import * as z from "zod";
import { buildHistory } from "./analyse/build-history.ts";
import type { Side } from "./analyse/join-sides.ts";
import { checkMetricNames, criteriaSchema, type VerdictOptions } from "./model/criteria.ts";
import type { BenchHistory } from "./model/history.ts";
import { readResultsFile } from "./read/results-file.ts";

/** The options of `followHistory`. */
export interface FollowHistoryOptions extends VerdictOptions, TaskOptions {}

// The search for change points takes time in the square of their number.
const MAX_FILES = 10_000;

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
  const files = (await Promise.all(paths.map(listResults))).flat();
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
      unreadable.push({ code: "unreadable", message: error.message });
    }
  }
  if (sides.length === 0)
    throw new DiagError("no_results", unreadable[0]?.message ?? `${paths[0]}: holds no .json file`);
  checkMetricNames(
    sides.flatMap(({ experiment }) => experiment.metrics),
    criteria,
  );
  const history = buildHistory(sides, criteria);
  return { ...history, warnings: [...unreadable, ...history.warnings] };
}

async function listResults(path: string): Promise<string[]> {
  if (!(await statPath(path)).isDirectory()) return [path];
  const names = await readdir(path).catch((error: unknown) => Promise.reject(fileError(path, error)));
  return names
    .filter((name) => /^[^.].*\.json(\.gz)?$/i.test(name))
    .sort(new Intl.Collator("en", { numeric: true }).compare)
    .map((name) => join(path, name));
}
