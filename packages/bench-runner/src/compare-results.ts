import type { Warning } from "@diag/calls";
import { DiagError, validate } from "@diag/calls";
import * as z from "zod";
import { buildReport } from "./analyse/build-report.ts";
import { joinSides } from "./analyse/join-sides.ts";
import { checkMetricNames, criteriaSchema, type VerdictOptions } from "./model/criteria.ts";
import type { Experiment } from "./model/experiment.ts";
import type { BenchReport } from "./model/report.ts";
import { readResultsFile } from "./read/results-file.ts";

/** The options of `compareResults`. */
export interface CompareResultsOptions extends VerdictOptions {
  /** The machine did not drift between the two sides, so unpaired intervals need no allowance for it. */
  readonly assumeSteady?: boolean | undefined;
}

const optionsSchema = criteriaSchema.extend({ assumeSteady: z.boolean().optional() });

const UNPAIRED: Warning = {
  code: "unpaired",
  message:
    "The sides were not measured side by side, so the machine may have drifted between them. " +
    "For sharper answers, interleave them with diag bench exec or diag bench run.",
};

/**
 * Compares saved results of ours, hyperfine's, pyperf's or Skybison's. Two files are matched by benchmark name, with
 * the first as the baseline; in a single file, each candidate is compared with the first.
 *
 * @example
 * const report = await compareResults(["main.json", "branch.json"], { limits: { cg_instructions: 0.2 } });
 * console.log(exportReport(report, "verdicts"));
 */
export async function compareResults(
  paths: readonly string[],
  options: CompareResultsOptions = {},
): Promise<BenchReport> {
  const [first, second] = validate(
    z.tuple([z.string(), z.string().optional()]),
    paths,
    "compareResults: paths",
    "invalid_option",
  );
  const { assumeSteady, ...given } = validate(optionsSchema, options, "compareResults", "invalid_option");
  const experiment = second === undefined ? await readAlone(first) : await readBoth(first, second);
  checkMetricNames(experiment.metrics, given);
  const overrides = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
  const report = buildReport({ ...experiment, criteria: { ...experiment.criteria, ...overrides } }, assumeSteady);
  const mayHaveDrifted = !experiment.paired && report.comparisons.some(({ method }) => method === "unpaired");
  return mayHaveDrifted ? { ...report, warnings: [...report.warnings, UNPAIRED] } : report;
}

async function readAlone(path: string): Promise<Experiment> {
  const experiment = await readResultsFile(path);
  if (experiment.candidates.length > 1) return experiment;
  throw new DiagError("nothing_in_common", `${path}: holds one candidate, so a second file is needed to compare with`);
}

async function readBoth(first: string, second: string): Promise<Experiment> {
  const baseline = { label: first, experiment: await readResultsFile(first) };
  return joinSides(baseline, { label: second, experiment: await readResultsFile(second) });
}
