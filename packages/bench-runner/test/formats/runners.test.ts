import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchDir } from "@diag/testing";
import { expect, test } from "vitest";
import { compareResults, followHistory, formatReport } from "../../src/index.ts";
import { around, dotnetReport, fixture, fixtureText, jmhRow, savedAs, suiteOf } from "../samples.ts";

const verdicts = ({ comparisons }) => comparisons.map(({ benchmark, verdict }) => `${benchmark}: ${verdict}`);
const codes = ({ warnings }) => warnings.map(({ code }) => code);
const compareTexts = (...contents) => compareResults(contents.map((content) => savedAs("results", content)));

test.each([
  ["google-benchmark/1.9.5.json", "BM_Sum/64", 3, 1.2103e-6],
  ["go/count-4.txt", "BenchmarkRepeat-2", 4, 680.5e-9],
  ["asv/record-samples.json", "b.Sum.time_sum(10, 'a')", 6, 6.5302e-7],
  ["vitest/3.2.json", "sort.bench.js > sort > numbers", 1, 0.39477e-3],
])("%s gives %s, with %i samples in seconds", async (name, benchmark, length, first) => {
  const [result] = (await compareResults([fixture(name), fixture(name)])).results;
  expect([result.benchmark, result.wallSeconds.length, result.wallSeconds[0] / first]).toEqual([
    benchmark,
    length,
    expect.closeTo(1, 3),
  ]);
});

test.each([
  ["pytest-benchmark/json.json", "pytest-benchmark/save.json"],
  ["google-benchmark/1.9.5.json", "google-benchmark/1.9.5-aggregates.json"],
])("%s can be compared with %s, which keeps only statistics", async (...names) => {
  const { comparisons } = await compareResults(names.map(fixture));
  expect(comparisons).toMatchObject([{ interval: [expect.any(Number), expect.any(Number)] }]);
});

test("a benchmark that failed or was skipped is not passed over", async () => {
  const statuses = ({ results }) => results.filter(({ status }) => status !== "ok").map(({ benchmark }) => benchmark);
  const google = fixtureText("google-benchmark/1.9.5.json");
  expect(statuses(await compareTexts(google, google))).toEqual(["BM_Broken", "BM_Broken"]);
  const go = fixtureText("go/count-4.txt");
  const panicked = go.replace(/PASS.*/s, "panic: oops\nFAIL\texample.com/codec\t0.1s\n");
  expect(statuses(await compareTexts(go, panicked))).toEqual(["example.com/codec"]);
  const asv = fixtureText("asv/record-samples.json");
  const report = await compareTexts(asv, asv.replace("5.67737443338377e-07, 7.50104750852532e-07", "null, NaN"));
  expect([statuses(report), report.uncompared]).toEqual([["b.Sum.time_sum(10, 'a')"], ["b.Sum.time_sum(10, 'b')"]]);
});

test.each([
  ["go/count-4.txt", "line ends of CR alone", (text) => text.replaceAll("\n", "\r")],
  [
    "pytest-benchmark/json.json",
    "an infinite parameter",
    (text) => text.replace('"params": {', '"params": {"p": Infinity,'),
  ],
])("%s is read the same with %s", async (name, _, change) => {
  const text = fixtureText(name);
  expect(change(text)).not.toBe(text);
  const samplesOf = async (other) => (await compareTexts(text, other)).results.map(({ wallSeconds }) => wallSeconds);
  expect(await samplesOf(change(text))).toEqual(await samplesOf(text));
});

test("a repetition's NaN is no sample of 0", async () => {
  const rows = ["5", "NaN", "7"].map((hits) => `{"name": "BM_A", "real_time": 1, "hits": ${hits}}`);
  const text = `{"context": {"mhz_per_cpu": 1}, "benchmarks": [${rows}]}`;
  expect((await compareTexts(text, text)).results[0].metrics.at(-1)).toMatchObject({ metric: "hits", samples: [5, 7] });
});

test("a throughput that falls is slower, whatever its unit", async () => {
  const report = await compareTexts([jmhRow("thrpt", "ops/s", 5000)], [jmhRow("thrpt", "ops/ms", 4)]);
  expect(report.comparisons).toMatchObject([{ verdict: "slower", ratio: expect.closeTo(0.8), higherIsBetter: true }]);
  expect(formatReport(report)).toContain("5,001/s before, 4,000/s after");
  expect((await compareResults([savedAs("report.json", report)])).comparisons[0].verdict).toBe("slower");
  const goAt = (rate) => around(rate).map((one) => `BenchmarkServe-8 \t 10\t ${one} tokens/s\r\n`);
  const log = "a line of the build\n".repeat(300);
  expect(verdicts(await compareTexts(log + goAt(90).join(""), goAt(70).join("")))).toEqual([
    "BenchmarkServe-8: slower",
  ]);
});

test("one sample a side decides nothing, and the warning says how to get more", async () => {
  const report = await compareTexts("BenchmarkA 10 5 ns/op\n", "BenchmarkA 10 50 ns/op\n");
  expect([verdicts(report), report.warnings[0].message]).toEqual([
    ["BenchmarkA: inconclusive"],
    expect.stringMatching(/Too few samples of BenchmarkA.*-count=10/),
  ]);
});

test("criterion's folder is one run, of which only new/ is read", async () => {
  const changed = scratchDir();
  cpSync(fixture("criterion"), changed, { recursive: true });
  cpSync(join(changed, "sum/new"), join(changed, "sum/base"), { recursive: true });
  const path = join(changed, "sum/new/sample.json");
  const sample = JSON.parse(readFileSync(path, "utf8"));
  writeFileSync(path, JSON.stringify({ ...sample, times: sample.times.map((time) => 50 * time) }));
  const report = await compareResults([fixture("criterion"), changed]);
  expect([verdicts(report), codes(report)]).toEqual([["sort/reversed/64: inconclusive", "sum: slower"], ["unpaired"]]);
});

test("BenchmarkDotNet's files of several classes are one run", async () => {
  const runAt = (level) =>
    suiteOf({ "a.json": JSON.stringify(dotnetReport("A", 5)), "b.json": JSON.stringify(dotnetReport("B", level)) });
  expect(verdicts(await compareResults([runAt(5), runAt(7)]))).toEqual(["Demo.A: equivalent", "Demo.B: slower"]);
});

test("hyperfine 2's runs are compared with hyperfine 1's", async () => {
  const measurements = around(2).map((value) => ({ time_wall_clock: { value, unit: "second" }, exit_code: 0 }));
  const second = { schema_version: 2, results: [{ command: "./app", name: "app", measurements }] };
  expect(verdicts(await compareTexts({ results: [{ command: "app", times: around(1) }] }, second))).toEqual([
    "app: slower",
  ]);
});

test("pyperf's commit dates order a history, and its machines are told apart", async () => {
  const fileOf = (day) =>
    JSON.stringify({
      metadata: {
        commit_id: `abcdef${9 - day}`,
        commit_date: `2025-01-0${day}T00:00:00+00:00`,
        cpu_model_name: `CPU ${day}`,
      },
      benchmarks: [{ runs: around(day < 4 ? 1 : 2).map((value) => ({ values: [value] })) }],
    });
  const days = [1, 2, 3, 4, 5, 6];
  const history = await followHistory([
    suiteOf(Object.fromEntries(days.map((day) => [`${9 - day}.json`, fileOf(day)]))),
  ]);
  expect([history.tracks[0].changes, codes(history)]).toMatchObject([
    [{ label: "abcdef5", verdict: "slower" }],
    ["different_machines"],
  ]);
});

test.each([
  [0.5, /: between -[\d.]+% and (\+|x)[\d.]+%?, over/],
  [0.01, /: \+20.0% \(\+1[\d.]+% to \+2[\d.]+%\), over/],
])("the geometric mean of times that spread by %d has its interval", async (spread, expected) => {
  const goAt = (time) =>
    ["A", "B"].flatMap((name) => around(time, spread).map((one) => `Benchmark${name} 10 ${one} ns/op\n`));
  expect(formatReport(await compareTexts(goAt(100).join(""), goAt(120).join("")))).toMatch(expected);
});

test.each([
  [0.4, true],
  [1, false],
])("undecided wall times of which %d is CPU time blame the load: %s", async (share, isBlamed) => {
  const file = JSON.parse(fixtureText("google-benchmark/1.9.5.json"));
  const benchmarks = file.benchmarks.map((row) => ({ ...row, cpu_time: share * row.real_time }));
  const report = await compareTexts({ ...file, benchmarks }, { ...file, benchmarks });
  expect(codes(report).includes("off_cpu")).toBe(isBlamed);
});
