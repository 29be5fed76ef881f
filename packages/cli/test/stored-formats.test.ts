// The libraries' own tests open the other frozen samples: bundles, parts, saved runs and probe's runs.
import { execFileSync } from "node:child_process";
import { globSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { gunzipSync } from "node:zlib";
import * as att from "@diag/att-output";
import * as bench from "@diag/bench-runner";
import * as flight from "@diag/flight-recorder";
import { Ledger } from "@diag/io/node";
import * as probe from "@diag/probe";
import * as tensor from "@diag/tensor-compare";
import { copyOf, describeWith, runDiag, scratchDir } from "@diag/testing";
import { expect, test } from "vitest";
import { readMap } from "../src/commands/tensor/map-file.ts";
import { doctorSchema, serverSchema } from "../src/documents.ts";

const stored = (...path) => join(import.meta.dirname, "fixtures/stored", ...path);
const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

const DOCUMENTS = {
  "diag.flight.analysis.1": [flight.analysisSchema, flight.formatAnalysis, flight.renderAnalysis],
  "diag.flight.tables.1": [flight.tablesSchema, flight.formatTables],
  "diag.flight.entries.1": [flight.entryListSchema, flight.formatEntries],
  "diag.tensor.comparison.1": [tensor.comparisonSchema, tensor.formatComparison, tensor.renderComparison],
  "diag.tensor.file.1": [tensor.fileSummarySchema, tensor.formatFileSummary],
  "diag.att.runs.1": [att.runListSchema, att.formatRunList],
  "diag.att.conversion.1": [att.conversionSchema, att.formatConversion],
  "diag.att.decoding.1": [att.decodingSchema, att.formatDecoding],
  "diag.bench.report.1": [bench.benchReportSchema, bench.formatReport, bench.renderReport],
  "diag.bench.history.1": [bench.benchHistorySchema, bench.formatHistory, bench.renderHistory],
  "diag.bench.bisection.1": [bench.benchBisectionSchema, bench.formatBisection],
  "diag.probe.added.1": [probe.addedSchema, probe.formatResult],
  "diag.probe.transfer.1": [probe.transferSchema, probe.formatResult],
  "diag.probe.check.1": [probe.runCheckSchema, probe.formatResult],
  "diag.probe.pruning.1": [probe.pruningSchema, probe.formatResult],
  "diag.doctor.1": [doctorSchema],
  "diag.server.1": [serverSchema],
};
// In att-output/test/released-results.test.ts.
const ELSEWHERE = ["diag.att.check.1", "diag.att.report.1", "diag.att.diff.1"];

test("today's version of every document has a frozen sample", () => {
  const published = globSync(join(import.meta.dirname, "../../*/schemas/*.json")).map((path) => {
    return `${basename(path, ".json")}.${readJson(path).properties.schema.properties.version.const}`;
  });
  expect([...Object.keys(DOCUMENTS), ...ELSEWHERE]).toEqual(expect.arrayContaining(published));
  expect(readdirSync(stored("documents"))).toHaveLength(Object.keys(DOCUMENTS).length);
});

test.each(Object.entries(DOCUMENTS))("a frozen %s parses whole, and can be shown", (name, [schema, ...presenters]) => {
  const document = readJson(stored("documents", `${name}.json`));
  expect(schema.parse(document)).toEqual(document);
  for (const present of presenters) {
    const [shown] = present(document).split("<script");
    expect(shown).toMatch(/\w/);
    expect(shown).not.toMatch(/>undefined|undefined<| undefined |NaN%/);
  }
});

test("a frozen report of bench is compared again from its samples", async () => {
  const path = stored("documents/diag.bench.report.1.json");
  const secondsOf = ({ results }) => results.map(({ wallSeconds }) => wallSeconds);
  expect(secondsOf(await bench.compareResults([path]))).toEqual(secondsOf(readJson(path)));
});

test("every record of a frozen stream is read, and written again as it was", async () => {
  const linesOf = (path) => String(gunzipSync(readFileSync(path))).split("\n");
  const { records } = await att.decodeTrace(stored("att-stream-v1"), { out: join(scratchDir(), "again") });
  expect(linesOf(records)).toEqual(linesOf(stored("att-stream-v1/records.ndjson.gz")));
});

const vector = (shape, ...values) => ({ dtype: "float32", shape, data: Float32Array.from(values) });

test("a frozen dump of two ranks is joined by its dims", async () => {
  const { tensors } = await tensor.compareDumps(stored("tensor-dump"), stored("tensor-dump"));
  expect(tensors).toMatchObject([
    { name: "hidden", tags: { layer_id: "0" }, target: { ranks: [0, 1], shape: [2, 4], statistics: { mean: 3.5 } } },
    { name: "lr", status: "passed", target: { value: "0.5" } },
  ]);
});

test("a frozen dump of a DTensor is joined by its placements", async () => {
  const { tensors } = await tensor.compareDumps(stored("tensor-dump-dtensor"), stored("tensor-dump-dtensor"));
  expect(tensors).toMatchObject([{ status: "passed", target: { shape: [2, 4], statistics: { mean: 3.5 } } }]);
});

test("a frozen map pairs its names", async () => {
  const apart = Object.fromEntries(
    ["q", "k", "v"].map((name, at) => [`attn.${name}_proj.weight`, vector([1, 2], at, 7)]),
  );
  const fused = { "attn.qkv_proj.weight": vector([3, 2], 0, 7, 1, 7, 2, 7) };
  const { verdict, tensors } = await tensor.compareDumps(apart, fused, {
    map: await readMap(stored("tensor-map.json")),
  });
  expect([verdict, tensors.map(({ pairing }) => pairing.by)]).toEqual(["agree", ["map", "map", "map"]]);
});

test("a frozen journal gives all the samples of its unfinished run", async () => {
  const { results } = await bench.compareResults([stored("bench-journal-v1/unfinished.json")]);
  expect(results.flatMap(({ wallSeconds }) => wallSeconds)).toHaveLength(13);
});

test("a frozen folder of flight run gives its verdict, with the stack", async () => {
  expect((await flight.analyzeDumps(stored("flight-run"))).findings).toMatchObject([
    { cause: "not_issued", victimRanks: [0], culprits: [{ rank: 1, currentFrame: { name: "load_batch" } }] },
  ]);
});

test("a frozen list of diag's own files is believed", async () => {
  expect(await (await Ledger.open(stored("ledger"))).unchanged()).toEqual(["stacks.txt"]);
});

describeWith(["git"], "with git", () => {
  test("a frozen search is resumed to its answer, without measuring again", async () => {
    const cwd = scratchDir();
    const commits = [100, 100, 130, 130].map(
      (cost, at) =>
        `commit refs/heads/main\ncommitter test <test@example.invalid> ${at + 1} +0000\ndata 8\ncommit ${at}\nM 644 inline cost\ndata 3\n${cost}\n`,
    );
    execFileSync("git", ["init", "--quiet", "-b", "main"], { cwd });
    execFileSync("git", ["fast-import", "--quiet"], { cwd, input: commits.join("") });
    const flags = ["--cache-dir", scratchDir(), "--resume", copyOf(stored("bench-bisection-samples-v1.json"))];
    const command = ["--minimize", "cost=(\\d+)", "--json", "--", "sh", "-c", 'test -z "$IS_RESUMED" && cat cost'];
    const { stdout } = await runDiag(["bench", "bisect", "main~3", "main", ...flags, ...command], {
      cwd,
      env: { IS_RESUMED: "1" },
    });
    expect(JSON.parse(stdout)).toMatchObject({
      culprit: { subject: "commit 2" },
      step: { ratio: expect.closeTo(1.3) },
    });
  });
});
