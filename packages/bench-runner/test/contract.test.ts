import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { formatOf } from "@diag/io";
import { diskInput } from "@diag/io/node";
import { describeCall, describeFormats, scratchDir } from "@diag/testing";
import { expect, test } from "vitest";
import * as core from "../src/core.ts";
import {
  benchBisectionSchema,
  benchHistorySchema,
  benchReportSchema,
  bisectCommits,
  compareFunctions,
  compareResults,
  followHistory,
  runSuite,
  timeCommands,
} from "../src/index.ts";
import { around, dotnetReport, fixture, fixtureText, jmhRow, savedAs, suiteOf } from "./samples.ts";

const hyperfineAt = (level) => JSON.stringify({ results: [{ command: "app", times: around(level) }] });
const resultsFolder = () => suiteOf({ "8.json": hyperfineAt(1), "9.json": hyperfineAt(1), "10.json": hyperfineAt(2) });
const saved = () => fixture("saved/version-1.json");
const overInput = (call) => async (path, options) => call([diskInput(path)], options);

for (const [name, compare, follow] of [
  ["", (path, options) => compareResults([path], options), (path, options) => followHistory([path], options)],
  ["the core's ", overInput(core.compareResults), overInput(core.followHistory)],
]) {
  describeCall(`${name}compareResults`, { input: saved, call: compare, schema: benchReportSchema });
  describeCall(`${name}followHistory`, { input: resultsFolder, call: follow, schema: benchHistorySchema });
}

describeCall("timeCommands", {
  call: (_, options) => timeCommands({ commands: ["true"], runs: 2, ...options }),
  schema: benchReportSchema,
});

describeCall("compareFunctions", {
  call: (_, options) => compareFunctions({ random: Math.random }, { runs: 2, minSeconds: 0.001, ...options }),
  schema: benchReportSchema,
});

describeCall("bisectCommits", {
  async call(_, options) {
    const [home, repository] = [process.cwd(), scratchDir()];
    const commit = "git -c user.name=test -c user.email=test@example.invalid commit -q --allow-empty -m commit";
    execFileSync("sh", ["-c", `git init -q && ${commit} && ${commit}`], { cwd: repository });
    process.chdir(repository);
    const range = { good: "HEAD~1", bad: "HEAD", cacheDir: scratchDir() };
    return bisectCommits({ ...range, command: "true", maxRuns: 10, ...options }).finally(() => process.chdir(home));
  },
  schema: benchBisectionSchema,
});

describeCall("runSuite", {
  input: () => suiteOf({ "a.mjs": "export function run() {}" }),
  call: (suite, options) =>
    runSuite({ interpreters: [{ program: process.execPath, suite }], runs: 1, minSeconds: 0.001, ...options }),
  schema: benchReportSchema,
  noPacking: "a suite is a program, which its interpreter opens by path",
});

describeFormats({
  table: core.FORMATS,
  samples: {
    "a run saved by diag bench": () => ({ input: saved() }),
    "a report of diag bench": async () => ({ input: savedAs("report.json", await compareResults([saved()])) }),
    "hyperfine's JSON": () => ({ input: fixture("hyperfine/two-commands.json") }),
    "pyperf's JSON": () => ({ input: fixture("pyperf/timeit.json") }),
    "the flat JSON of Skybison's runner": () => ({ input: fixture("skybison/time-perfstat.json") }),
    "Google Benchmark's JSON": () => ({ input: fixture("google-benchmark/1.9.5-aggregates.json") }),
    "pytest-benchmark's JSON": () => ({ input: fixture("pytest-benchmark/json.json") }),
    "JMH's JSON": () => ({ input: savedAs("jmh.json", [jmhRow("thrpt", "ops/s", 5)]) }),
    "criterion's sample.json": () => ({ input: fixture("criterion/sum/new/sample.json") }),
    "asv's JSON": () => ({ input: fixture("asv/record-samples.json") }),
    "the JSON of vitest bench": () => ({ input: fixture("vitest/3.2.json") }),
    "BenchmarkDotNet's JSON": () => ({ input: savedAs("report.json", dotnetReport("Parse", 5)) }),
    "the text of go test -bench": () => ({ input: fixture("go/count-4.txt") }),
  },
  rowOf: (path) => formatOf(core.FORMATS, diskInput(path))?.name,
  call: (path) => compareResults([path, path]),
});

test.each([
  ["a list of names", { benchmarks: [{ group: null, name: "a" }] }],
  ["a search", { results: [{ title: "a" }] }],
])("no row claims the JSON of %s", (_, json) => {
  expect(formatOf(core.FORMATS, core.memorySource("a.json", JSON.stringify(json)))).toBeUndefined();
});

test("a file whose start does not tell its format is known by the whole", async () => {
  const path = savedAs("sorted.json", { about: "x".repeat(5000), ...JSON.parse(fixtureText("saved/version-1.json")) });
  expect(await compareResults([path])).toEqual(await compareResults([saved()]));
});

test("misspelt options of an interpreter are named, and not saved with the samples", async () => {
  const [suite, save] = [suiteOf({ "a.mjs": "export function run() {}" }), savedAs("run.json", "")];
  const interpreters = [{ program: process.execPath, suite, benchArgs: "1" }];
  const { warnings } = await runSuite({ interpreters, runs: 1, minSeconds: 0.001, save });
  expect(warnings[0].message).toMatch(/"benchArgs".*"benchmarkArgs"/);
  expect((await compareResults([save, save])).warnings.map(({ code }) => code)).not.toContain("unknown_option");
});

test("a journal is read beside its file, whether that is named or found in a folder", async () => {
  const run = JSON.parse(fixtureText("saved/version-1.json"));
  const journal = [run.id, ...run.events.map((event) => JSON.stringify(event)), ""].join("\n");
  const folder = suiteOf({
    "run.json": JSON.stringify({ ...run, complete: false, events: [] }),
    "run.json.journal": journal,
  });
  for (const path of [folder, `${folder}/run.json`]) {
    expect((await compareResults([path])).results.map(({ wallSeconds }) => wallSeconds.length)).toEqual([4, 4]);
  }
  writeFileSync(`${folder}/other.json`, hyperfineAt(1));
  await expect(compareResults([folder])).rejects.toThrow("holds several files of results (other.json, run.json)");
});

test("a history has a folder for each run, or leaves out the folders and archives beside its files", async () => {
  const runs = { "r9/bench.json": hyperfineAt(1), "r10/bench.json": hyperfineAt(2) };
  const nested = await core.followHistory([core.memoryFolder("ci", runs)]);
  expect(nested.tracks[0].points.map(({ label }) => label)).toEqual(["r9/bench.json", "r10/bench.json"]);
  const mixed = await core.followHistory([
    core.memoryFolder("ci", { ...runs, "a.json": hyperfineAt(1), "old.zip": "" }),
  ]);
  expect([mixed.tracks[0].points.length, mixed.leftOut]).toEqual([1, ["ci/old.zip", "ci/r9", "ci/r10"]]);
});
