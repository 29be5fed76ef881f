import {
  DiagError,
  type OptionNames,
  optionWarnings,
  TASK_OPTIONS,
  type TaskOptions,
  validate,
  withWarnings,
} from "@diag/calls";
import { type Input, type Skipped, withArchives } from "@diag/io";
import { at } from "@diag/stats";
import { listSome } from "@diag/terminal";
import * as z from "zod";
import { joinParts } from "./analyse/compare/join-parts.ts";
import { joinSides } from "./analyse/compare/join-sides.ts";
import { buildReport } from "./build-report.ts";
import { findResults, noteOf, skippedWarnings } from "./formats/find-results.ts";
import { checkMetricNames, criteriaSchema, VERDICT_OPTIONS, type VerdictOptions } from "./model/criteria.ts";
import type { Experiment, Side } from "./model/experiment.ts";
import type { BenchReport } from "./model/report.ts";
import { readSide, type Surroundings } from "./surroundings.ts";

/** The options of `compareResults`. */
export interface CompareResultsOptions extends VerdictOptions, TaskOptions {
  /** The machine did not drift between the two sides, so unpaired intervals need no allowance for it. */
  readonly assumeSteady?: boolean | undefined;
}

const KNOWN: OptionNames<CompareResultsOptions> = { ...VERDICT_OPTIONS, ...TASK_OPTIONS, assumeSteady: true };
const optionsSchema = criteriaSchema.extend({ assumeSteady: z.boolean().optional() });

/**
 * Compares saved results. Two inputs are matched by benchmark name, with the first as the baseline; in a single one,
 * each candidate is compared with the first. A folder or an archive must hold the results of one run.
 *
 * @example
 * const report = await compareResults([memorySource("main.json", main), memorySource("branch.json", branch)]);
 * console.log(exportReport(report, "verdicts"));
 */
export function compareResults(inputs: readonly Input[], options: CompareResultsOptions = {}): Promise<BenchReport> {
  return compareInputs(inputs, options, {});
}

export async function compareInputs(
  inputs: readonly Input[],
  options: CompareResultsOptions,
  surroundings: Surroundings,
): Promise<BenchReport> {
  validate(z.array(z.unknown()).min(1).max(2), inputs, "compareResults: inputs", "invalid_option");
  const { assumeSteady, ...given } = validate(optionsSchema, options, "compareResults", "invalid_option");
  const sides: Side[] = [];
  await withArchives(inputs, options, async (opened) => {
    for (const [done, input] of opened.entries()) {
      options.onProgress?.({ label: "Reading results", done, total: opened.length });
      options.signal?.throwIfAborted();
      sides.push(await readOnlySide(input, options, surroundings));
    }
  });
  const experiment = sides.length === 2 ? joinSides(at(sides, 0), at(sides, 1)) : alone(at(sides, 0));
  checkMetricNames(experiment.metrics, given);
  const overrides = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
  const report = buildReport({ ...experiment, criteria: { ...experiment.criteria, ...overrides } }, assumeSteady);
  return withWarnings(report, optionWarnings("compareResults", options, KNOWN));
}

async function readOnlySide(input: Input, { signal }: TaskOptions, surroundings: Surroundings): Promise<Side> {
  if (input.kind === "file") return readSide({ source: input }, surroundings);
  const { files, damaged, skipped, others } = await findResults(input, signal);
  const [only, another] = files;
  if (!only && damaged[0]) return readSide(damaged[0], surroundings);
  const gaps = [
    ...damaged.map(({ source }) => noteOf(source.path, "is damaged, or is no file of results")),
    ...skipped,
  ];
  if (only && !another) return withSkipped(readSide(only, surroundings), gaps, others);
  const parts = only?.format?.splitsRuns && files.every(({ format }) => format === only.format) ? files : [];
  const whole = joinParts(
    input.path,
    parts.map((file) => readSide(file, surroundings)),
  );
  if (whole) return withSkipped(whole, gaps, others);
  const holds = only
    ? `several files of results (${listSome(files.map(({ source, innerPath }) => innerPath ?? source.name))})`
    : "no results";
  throw new DiagError("not_a_file", `${input.path}: holds ${holds}, where one file is needed`);
}

function withSkipped({ experiment, ...names }: Side, gaps: readonly Skipped[], others: readonly Skipped[]): Side {
  const leftOut = [...(experiment.leftOut ?? []), ...gaps.map(({ path }) => path)];
  return {
    ...names,
    experiment: {
      ...experiment,
      leftOut,
      warnings: [...skippedWarnings([...gaps, ...others]), ...experiment.warnings],
    },
  };
}

function alone({ label, experiment }: Side): Experiment {
  if (experiment.candidates.length > 1) return experiment;
  throw new DiagError("nothing_in_common", `${label}: holds one candidate, so a second file is needed to compare with`);
}
