import { fuzzReader } from "@diag/testing";
import { expect, test } from "vitest";
import { benchReportSchema, compareResults, formatReport, memoryFolder, memorySource } from "../../src/core.ts";
import { dotnetReport, fixtureText, jmhRow } from "../samples.ts";

const compact = (name) => JSON.stringify(JSON.parse(fixtureText(name)));

async function compare(...inputs) {
  const report = await compareResults(inputs);
  benchReportSchema.parse(JSON.parse(JSON.stringify(report)));
  return formatReport(report);
}

async function expectSound(sample, bytes, inputOf = (content) => memorySource("results", content)) {
  const text = await compare(inputOf(sample), inputOf(bytes));
  // A sample's own "NaN" may have moved into a name.
  expect(text).not.toMatch(sample.includes("NaN") ? /undefined/ : /NaN|undefined/);
}

test.each(
  Object.entries({
    "Google Benchmark's JSON": compact("google-benchmark/1.9.5.json"),
    "pytest-benchmark's JSON": compact("pytest-benchmark/json.json"),
    "JMH's JSON": JSON.stringify([jmhRow("thrpt", "ops/s", 5)]),
    "asv's JSON": fixtureText("asv/record-samples.json"),
    "vitest's JSON": compact("vitest/3.2.json"),
    "BenchmarkDotNet's JSON": JSON.stringify(dotnetReport("Parse", 5)),
    "go's text": fixtureText("go/count-4.txt"),
  }),
)("%s, damaged, gives a sound report or a clear error", (_, sample) =>
  fuzzReader(sample, (bytes) => expectSound(sample, bytes)),
);

test("criterion's samples, damaged, give a sound report or a clear error", () => {
  const sample = fixtureText("criterion/sum/new/sample.json");
  const about = fixtureText("criterion/sum/new/benchmark.json");
  const folder = (content) =>
    memoryFolder("criterion", { "sum/new/sample.json": content, "sum/new/benchmark.json": about });
  return fuzzReader(sample, (bytes) => expectSound(sample, bytes, folder));
});

test("a printed report, damaged, gives a sound report or a clear error", async () => {
  const sample = JSON.stringify(await compareResults([memorySource("run.json", fixtureText("saved/version-1.json"))]));
  await fuzzReader(sample, (bytes) => expectSound(sample, bytes));
});
