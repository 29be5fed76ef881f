import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { scratchDir } from "@diag/testing";
import { expect, test } from "vitest";
import { benchReportSchema, compareResults, formatReport } from "../src/index.ts";
import { around, fixture, fixtureText, hyperfineFile, savedAs, suiteOf } from "./samples.ts";

const verdicts = ({ comparisons }) => comparisons.map(({ benchmark, verdict }) => `${benchmark}: ${verdict}`);

test("a saved run of format version 1 opens, with its pairs", async () => {
  const report = benchReportSchema.parse(await compareResults([fixture("saved/version-1.json")]));
  expect(report.results.map(({ name, wallSeconds }) => [name, wallSeconds.length])).toEqual([
    ["sleep 0.01", 4],
    ["sleep 0.03", 4],
  ]);
  expect(report.comparisons).toMatchObject([{ verdict: "slower", method: "paired" }]);
});

test("two files of ours are not paired with each other", async () => {
  const { comparisons } = await compareResults([fixture("saved/version-1.json"), fixture("saved/version-1.json")]);
  expect(comparisons.map(({ method, ratio }) => [method, ratio])).toEqual([
    ["unpaired", 1],
    ["unpaired", 1],
  ]);
});

test("hyperfine's commands are compared unpaired, and only the first one's memory is believed", async () => {
  const report = await compareResults([fixture("hyperfine/two-commands.json")]);
  expect(report.comparisons).toMatchObject([{ candidate: "true", verdict: "faster", method: "unpaired" }]);
  expect(report.results.map(({ peakRssBytes }) => peakRssBytes)).toEqual([68833280, null]);
});

test("a command that failed under hyperfine gets no ratio", async () => {
  const report = await compareResults([fixture("hyperfine/parameters-failures.json")]);
  expect([report.results.map(({ status }) => status), report.comparisons]).toEqual([["ok", "failed"], []]);
});

test("one run on each side is inconclusive", async () => {
  const { comparisons } = await compareResults([fixture("hyperfine/one-run.json"), hyperfineFile({ true: [9] })]);
  expect(comparisons).toMatchObject([{ verdict: "inconclusive", interval: [0, "Infinity"] }]);
});

test("pyperf gives a sample for each process, gzipped or not, and the same code is not called different", async () => {
  const zipped = savedAs("timeit.json.gz", gzipSync(fixtureText("pyperf/timeit.json")));
  const report = await compareResults([zipped, fixture("pyperf/timeit-same-code-fewer-runs.json")]);
  const processes = JSON.parse(fixtureText("pyperf/timeit.json")).benchmarks[0].runs.filter(({ values }) => values);
  expect(report.results[0].wallSeconds).toHaveLength(processes.length);
  expect(verdicts(report)).toEqual(["sum_range: inconclusive"]);
});

test("Skybison's single times decide nothing, but its instruction counts do", async () => {
  const timed = await compareResults([fixture("skybison/time-perfstat.json")]);
  expect(new Set(timed.comparisons.map(({ verdict }) => verdict))).toEqual(new Set(["inconclusive"]));

  const counted = (name, interpreter, count) =>
    savedAs(name, [{ benchmark: "go", interpreter, cg_instructions: count }]);
  const files = [counted("a.json", "base", 1_000_000), counted("b.json", "new", "1010000")];
  expect(verdicts(await compareResults(files))).toEqual(["go: slower"]);
  expect(verdicts(await compareResults(files, { limits: { cg_instructions: 2 } }))).toEqual(["go: equivalent"]);
});

test("benchmarks are matched by name, and the geometric mean covers only the common ones", async () => {
  const before = hyperfineFile({ a: around(1), b: around(2), gone: around(1) });
  const report = await compareResults([before, hyperfineFile({ b: around(1), a: around(8) })]);
  expect(verdicts(report)).toEqual(["a: slower", "b: faster"]);
  expect(report.geometricMeans).toMatchObject([
    { ratio: expect.closeTo(2), benchmarks: ["a", "b"], leftOut: ["gone"] },
  ]);
  expect(report.warnings.map(({ code }) => code)).toEqual(["one_sided", "unpaired"]);
});

test("a small change under noise is claimed only on a machine that is said to be steady", async () => {
  const files = [hyperfineFile({ a: around(1, 0.05, 40) }), hyperfineFile({ a: around(1.05, 0.05, 40) })];
  expect(verdicts(await compareResults(files))).toEqual(["a: inconclusive"]);
  expect(verdicts(await compareResults(files, { assumeSteady: true }))).toEqual(["a: slower"]);
});

test("a printed JSON report can be compared too", async () => {
  const printed = savedAs("report.json", await compareResults([fixture("hyperfine/two-commands.json")]));
  expect((await compareResults([printed])).comparisons).toMatchObject([{ metric: "wall", verdict: "faster" }]);
});

test.each([
  ["empty_file", ""],
  ["wrong_format", "name,time"],
  ["wrong_format", { other: 1 }],
  ["wrong_format", { results: [{ command: "a", times: ["slow"] }] }],
  ["wrong_format", fixtureText("saved/version-1.json").replace("sleep 0.01", "renamed")],
  ["wrong_format", { results: [{ command: "true", times: [1e308] }] }],
  ["wrong_format", [{ benchmark: "a", interpreter: "b", time_sec: 1e-320 }]],
  ["wrong_format", fixtureText("vitest/3.2.json").replace(/"sd": *[\d.]+/, '"sd": 1e308')],
  ["truncated", gzipSync("[1, 2, 3]").subarray(0, 15)],
  ["unsupported", { schema: { name: "diag.bench.samples", version: 2 } }],
  ["nothing_in_common", { results: [{ command: "x", times: [1] }] }],
])("a bad file is refused with %s, by name", async (code, content) => {
  const path = savedAs("bad.json", content);
  const comparing = compareResults([fixture("hyperfine/two-commands.json"), path]);
  await expect(comparing).rejects.toMatchObject({ code, message: expect.stringContaining(path) });
});

test("a missing file and a misspelt metric are refused", async () => {
  await expect(compareResults([join(scratchDir(), "absent.json")])).rejects.toMatchObject({ code: "not_found" });
  const misspelt = compareResults([fixture("skybison/callgrind-three.json")], { limits: { instructions: 1 } });
  await expect(misspelt).rejects.toThrow("no metric is called instructions: choose from cg_instructions");
});

const resultsAt = (level) => JSON.stringify({ results: [{ command: "app", times: around(level) }] });
const CLUTTER = {
  "package.json": '{"name":"app"}',
  "env.json": "[1]",
  "ci/lint.json": '{"results":[]}',
  "a.c": "",
  "README.md": "BenchmarkA 10 5 ns/op\n",
  "log.txt": "[INFO] built",
};

test.each(["results.json", "out/bench/results.json"])("%s is found among other files", async (path) => {
  const report = await compareResults([1, 2].map((level) => suiteOf({ ...CLUTTER, [path]: resultsAt(level) })));
  expect([verdicts(report), report.uncompared]).toEqual([["app: slower"], []]);
});

test("a damaged file among others is reported", async () => {
  const compare = (files) => compareResults([hyperfineFile({ app: around(1) }), suiteOf({ ...CLUTTER, ...files })]);
  for (const length of [0, 9, 80]) {
    await expect(compare({ "out/cut.json": resultsAt(1).slice(0, length) })).rejects.toThrow("cut.json");
  }
  const { uncompared } = await compare({ "whole.json": resultsAt(1), "cut.json": '{"resu' });
  expect(uncompared).toEqual([expect.stringContaining("cut.json")]);
});

test.each([
  ["1052000 1052000", "exact", "+5.2% (exact)"],
  ["1051900 1052100", "range", "+5.2% (runs agree within 0.02%)"],
])("the counts %s are called exact only if they are the same", async (samples, method, words) => {
  const row = (interpreter, counts) => ({
    benchmark: "a",
    interpreter,
    cg_instructions: 1,
    cg_instructions_samples: counts,
  });
  const report = await compareResults([savedAs("a.json", [row("old", "1000000 1000000"), row("new", samples)])]);
  expect(report.comparisons).toMatchObject([{ verdict: "slower", method }]);
  expect(formatReport(report)).toContain(words);
});
