import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { validate } from "@diag/calls";
import type { Source } from "@diag/io";
import { diskSource, inputsAt } from "@diag/io/node";
import * as z from "zod";
import { type CompareResultsOptions, compareInputs } from "../compare-results.ts";
import { type FollowHistoryOptions, followInputs } from "../follow-history.ts";
import type { BenchHistory } from "../model/history.ts";
import type { BenchReport } from "../model/report.ts";
import { lineagesOf } from "./git/git.ts";

/**
 * Compares saved results of ours or of another runner. Two files are matched by benchmark name, with
 * the first as the baseline; in a single file, each candidate is compared with the first. A path may also be `-`, or a
 * folder or an archive that holds one file of results.
 *
 * @example
 * const report = await compareResults(["main.json", "branch.json"], { limits: { cg_instructions: 0.2 } });
 * console.log(exportReport(report, "verdicts"));
 */
export async function compareResults(
  paths: readonly string[],
  options: CompareResultsOptions = {},
): Promise<BenchReport> {
  const pair = validate(z.tuple([z.string(), z.string().optional()]), paths, "compareResults: paths", "invalid_option");
  const given = pair.filter((path) => path !== undefined);
  return compareInputs(await inputsAt(given, options), options, { beside, sibling });
}

/**
 * Follows saved results over commits, and marks where a benchmark's level changed. `paths` are files, or folders or
 * archives of them; an unreadable file in one of those is a warning. Where a file lacks its commit's ancestry, the
 * working folder's repository is asked.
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
  return followInputs(await inputsAt(paths, options), options, { beside, sibling, lineagesOf });
}

function sibling({ place }: Source, name: string): Source | undefined {
  const path = place && "file" in place ? join(dirname(place.file), name) : undefined;
  return path !== undefined && existsSync(path) ? diskSource(path) : undefined;
}

/** The file on disk whose path is that of `source` and then `ending`. */
export function beside({ place }: Source, ending: string): Source | undefined {
  return place && "file" in place && existsSync(place.file + ending) ? diskSource(place.file + ending) : undefined;
}
