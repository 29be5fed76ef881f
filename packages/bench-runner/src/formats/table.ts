import type { Format } from "@diag/io";
import { asv } from "./asv.ts";
import { benchmarkDotnet } from "./benchmark-dotnet.ts";
import { criterion } from "./criterion.ts";
import type { ResultsFormat } from "./format.ts";
import { goBench } from "./go-bench.ts";
import { googleBenchmark } from "./google-benchmark.ts";
import { hyperfine } from "./hyperfine.ts";
import { jmh } from "./jmh.ts";
import { pyperf } from "./pyperf.ts";
import { pytestBenchmark } from "./pytest-benchmark.ts";
import { printedReport } from "./report.ts";
import { savedRun } from "./saved-run.ts";
import { skybison } from "./skybison.ts";
import { vitestBench } from "./vitest-bench.ts";

export const RESULTS_FORMATS: readonly ResultsFormat[] = [
  savedRun,
  printedReport,
  hyperfine,
  pyperf,
  skybison,
  googleBenchmark,
  pytestBenchmark,
  jmh,
  criterion,
  asv,
  vitestBench,
  benchmarkDotnet,
  goBench,
];

/** The files of results that can be compared and followed. */
export const FORMATS: readonly Format[] = RESULTS_FORMATS;
