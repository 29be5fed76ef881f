import {
  createPacer,
  DiagError,
  isDiagError,
  type OptionNames,
  optionWarnings,
  TASK_OPTIONS,
  type TaskOptions,
  validate,
  withWarnings,
} from "@diag/calls";
import { type Input, type Skipped, withArchives } from "@diag/io";
import { at } from "@diag/stats";
import * as z from "zod";
import { followTracks } from "./analyse/history/tracks.ts";
import { type FoundFile, findResults, skippedWarnings } from "./formats/find-results.ts";
import { checkMetricNames, criteriaSchema, VERDICT_OPTIONS, type VerdictOptions } from "./model/criteria.ts";
import type { Side } from "./model/experiment.ts";
import { type BenchHistory, HISTORY } from "./model/history.ts";
import { HISTORY_RULES } from "./rules/table.ts";
import { readSide, type Surroundings } from "./surroundings.ts";

/** The options of `followHistory`. */
export interface FollowHistoryOptions extends VerdictOptions, TaskOptions {}

const KNOWN: OptionNames<FollowHistoryOptions> = { ...VERDICT_OPTIONS, ...TASK_OPTIONS };
// The search for change points takes time in the square of their number.
const MAX_FILES = 10_000;

/**
 * Follows saved results over commits, and marks where a benchmark's level changed. `inputs` are files, or folders
 * or archives of them; an unreadable file in one of those is a warning.
 *
 * @example
 * const history = await followHistory([memoryFolder("results", files)]);
 * console.log(formatHistory(history));
 */
export function followHistory(inputs: readonly Input[], options: FollowHistoryOptions = {}): Promise<BenchHistory> {
  return followInputs(inputs, options, {});
}

export async function followInputs(
  inputs: readonly Input[],
  options: FollowHistoryOptions,
  surroundings: Surroundings,
): Promise<BenchHistory> {
  validate(z.array(z.unknown()).min(1), inputs, "followHistory: inputs", "invalid_option");
  const criteria = validate(criteriaSchema, options, "followHistory", "invalid_option");
  const { sides, unreadable, skipped } = await withArchives(inputs, options, (opened) =>
    readSides(opened, options, surroundings),
  );
  if (sides.length === 0) {
    throw new DiagError("no_results", unreadable[0]?.message ?? `${at(inputs, 0).path}: holds no file of results`);
  }
  checkMetricNames(
    sides.flatMap(({ experiment }) => experiment.metrics),
    criteria,
  );
  const unplaced = sides.flatMap(({ experiment: { origin, candidates } }) =>
    [origin, ...candidates].flatMap((one) => (one?.commit && !origin?.lineages?.[one.commit.id] ? one.commit.id : [])),
  );
  const followed = followTracks(sides, criteria, await surroundings.lineagesOf?.(unplaced));
  const history: BenchHistory = {
    schema: HISTORY,
    tracks: followed.tracks,
    leftOut: [...[...skipped, ...unreadable].map(({ path }) => path), ...followed.failed, ...followed.unmeasured],
    warnings: [
      ...unreadable.map(({ message }) => ({ code: "unreadable", message })),
      ...skippedWarnings(skipped),
      ...HISTORY_RULES.flatMap((rule) => rule.check(followed)),
    ],
  };
  return withWarnings(history, optionWarnings("followHistory", options, KNOWN));
}

/** A file that was found under a commit's name, as `3f9c2ab.json` or `3f9c2ab/out.json`, is of that commit. */
function withNamedCommit(side: Side, { folder }: FoundFile): Side {
  const { experiment } = side;
  // A name that starts with a date or a number is in order as it is.
  const id = /^(?:[a-z]+[-_])*(?=\d*[a-f])([0-9a-f]{7,40})(?:[./]|$)/.exec(side.shortName)?.[1];
  if (!folder || id === undefined || experiment.origin?.commit) return side;
  return { ...side, experiment: { ...experiment, origin: { ...experiment.origin, commit: { id } } } };
}

async function readSides(
  inputs: readonly Input[],
  { signal, onProgress }: TaskOptions,
  surroundings: Surroundings,
): Promise<{ sides: Side[]; unreadable: Skipped[]; skipped: Skipped[] }> {
  let [files, skipped]: [FoundFile[], Skipped[]] = [[], []];
  for (const input of inputs) {
    if (input.kind === "file") files.push({ source: input });
    else {
      const found = await findResults(input, signal);
      [files, skipped] = [files.concat(found.files, found.damaged), skipped.concat(found.skipped, found.others)];
    }
  }
  if (files.length > MAX_FILES) {
    throw new DiagError("too_large", `${at(inputs, 0).path}: ${files.length} files, and the limit is ${MAX_FILES}`);
  }
  const [sides, unreadable, pace]: [Side[], Skipped[], () => Promise<void>] = [[], [], createPacer(signal)];
  for (const [done, file] of files.entries()) {
    onProgress?.({ label: "Reading results", done, total: files.length });
    await pace();
    try {
      sides.push(withNamedCommit(readSide(file, surroundings), file));
    } catch (error) {
      if (!file.folder || !isDiagError(error)) throw error;
      unreadable.push({ path: file.source.path, message: error.message });
    }
  }
  return { sides, unreadable, skipped };
}
