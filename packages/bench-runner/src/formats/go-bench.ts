// What `go test -bench` prints, among any other lines:
//
//   pkg: example.com/codec
//   BenchmarkEncode/n=100-8   558536   72.35 ns/op   0 B/op        the name, -GOMAXPROCS, the iterations, then pairs
//
// https://go.googlesource.com/proposal/+/master/design/14313-benchmark-format.md
import { DiagError } from "@diag/calls";
import type { Experiment } from "../model/experiment.ts";
import type { MetricDefinition } from "../model/metric.ts";
import type { ResultsFile, ResultsFormat } from "./format.ts";
import { type Figure, machineOf, runnerResults, TIME } from "./runner-results.ts";

const RUNNER = { name: "go test", advice: "Run it with -count=10." };
const RESULT = /^(Benchmark(?![a-z])\S*)[ \t]+\d+((?:[ \t]+[-+.\deE]+[ \t]+\S+)+)[ \t]*$/m;
// A benchmark that prints has its figures on a later line than its name.
const LATE_FIGURES = /^\s+\d+((?:[ \t]+[-+.\deE]+[ \t]+\S+)+)[ \t]*$/;
// Often 0, which has no ratio, or another view of the time. `--metric` or `--limit` gives them a verdict.
const ONLY_RECORDED: Readonly<Record<string, MetricDefinition>> = {
  "B/op": { name: "B/op", unit: "bytes", compared: false },
  "allocs/op": { name: "allocs/op", unit: "count", compared: false },
  "MB/s": { name: "MB/s", unit: "number", compared: false, higherIsBetter: true },
};

export const goBench: ResultsFormat = {
  name: "the text of go test -bench",
  // READMEs quote such output.
  recognise: ({ name, text }) =>
    !/\.(md|rst|adoc|html|go)$/i.test(name) && (/^goos: \w+\r?\ngoarch: /m.test(text) || RESULT.test(text)),
  outlineOfText: RESULT,
  read: readGoBench,
};

function readGoBench({ text, path }: ResultsFile): Experiment {
  const lines = text.split(/\r\n?|\n/);
  const better = new Map(
    [...text.matchAll(/^Unit (\S+) .*\bbetter=(higher|lower)/gm)].map(([, unit, way]) => [unit, way]),
  );
  const found: (Figure & { pkg: string })[] = [];
  let [pkg, pending, isOpen] = ["", "", false];
  for (const line of lines) {
    pkg = /^pkg: (.+)/.exec(line)?.[1] ?? pkg;
    pending = /^Benchmark(?![a-z])\S*/.exec(line)?.[0] ?? pending;
    const failed = /--- FAIL: (Benchmark\S*)|^FAIL\t(\S+)/.exec(line);
    if (failed?.[1]) found.push({ pkg, benchmark: failed[1], failure: "failed" });
    // A panic or a failed build ends a whole package.
    if (failed?.[2] && !found.some((one) => one.pkg === pkg && "failure" in one))
      found.push({ pkg: "", benchmark: failed[2], failure: "failed" });
    const pairs = RESULT.exec(line)?.[2] ?? (pending && LATE_FIGURES.exec(line)?.[1]);
    if (line.startsWith("goos: ")) isOpen = true;
    if (/^(PASS|FAIL|ok\s)/.test(line)) isOpen = false;
    if (!pairs) continue;
    for (const [, value, unit = ""] of pairs.matchAll(/(\S+)\s+(\S+)/g)) {
      const sample = Number(value) * (unit === "ns/op" ? 1e-9 : 1);
      if (!Number.isFinite(sample)) throw new DiagError("wrong_format", `${path}: ${value} ${unit} is no number`);
      found.push({ pkg, benchmark: pending, metric: metricFor(unit, better.get(unit)), samples: [sample] });
    }
    pending = "";
  }
  const hasPackages = new Set(found.flatMap((one) => one.pkg || [])).size > 1;
  const figures = found.map((one) =>
    hasPackages && one.pkg ? { ...one, benchmark: `${one.pkg}.${one.benchmark}` } : one,
  );
  const experiment = runnerResults(RUNNER, path, figures, { machine: machineOf(/^cpu: (.+?)\s*$/m.exec(text)?.[1]) });
  const unfinished = {
    code: "unfinished",
    message: "The text ends before go test's PASS, so the run may be cut short.",
  };
  return isOpen ? { ...experiment, warnings: [...experiment.warnings, unfinished] } : experiment;
}

/** A unit of the benchmark's own is judged where its direction is declared, or plain from its ending. */
function metricFor(unit: string, better: string | undefined): MetricDefinition {
  if (unit === "ns/op") return TIME;
  const way =
    better ?? (/\/s(ec)?$/.test(unit) ? "higher" : /\/op$|(^|-)(ns|us|ms|sec)$/.test(unit) ? "lower" : undefined);
  const known = Object.hasOwn(ONLY_RECORDED, unit) ? ONLY_RECORDED[unit] : undefined;
  return known ?? { name: unit, unit: "number", higherIsBetter: way === "higher", compared: way !== undefined };
}
