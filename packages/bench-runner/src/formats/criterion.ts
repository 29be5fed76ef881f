// criterion keeps a folder for each benchmark under target/criterion, with the last run in new/ and copies in base/ and
// in named baselines. There, sample.json has each batch's iterations and nanoseconds, and benchmark.json the name.
// https://bheisler.github.io/criterion.rs/book/user_guide/command_line_options.html#baselines
import { DiagError, validate } from "@diag/calls";
import { jsonOf } from "@diag/io";
import { at } from "@diag/stats";
import * as z from "zod";
import type { Experiment } from "../model/experiment.ts";
import type { ResultsFile, ResultsFormat } from "./format.ts";
import { runnerResults, TIME } from "./runner-results.ts";

const RUNNER = { name: "criterion", advice: "Run it with --sample-size 100." };
const sampleSchema = z.object({ iters: z.array(z.number().positive()), times: z.array(z.number().min(0)) });

export const criterion: ResultsFormat = {
  name: "criterion's sample.json",
  recognise: ({ text }) => /^\s*\{\s*"sampling_mode"\s*:\s*"\w+"\s*,\s*"iters"/.test(text),
  outline: z.object({ iters: z.array(z.number()), times: z.array(z.number()) }),
  companions: /^(benchmark|estimates|tukey)\.json$|\.svg$/,
  splitsRuns: true,
  replacedBy: (path) => path.replace(/[^/\\]+(?=[/\\]sample\.json$)/, "new"),
  read: readCriterion,
};

function readCriterion({ json, path, sibling }: ResultsFile): Experiment {
  const { iters, times } = validate(sampleSchema, json(), path);
  if (iters.length !== times.length) throw new DiagError("wrong_format", `${path}: iters and times differ in length`);
  const names = sibling("benchmark.json");
  const benchmark = names ? jsonOf(names, z.object({ full_id: z.string() })).full_id : "benchmark";
  const samples = times.map((nanoseconds, index) => (1e-9 * nanoseconds) / at(iters, index));
  return runnerResults(RUNNER, path, [{ benchmark, metric: TIME, samples }]);
}
