import { existsSync } from "node:fs";
import { join } from "node:path";
import { describeWith } from "@diag/testing";
import { expect, test } from "vitest";
import { reportSchema, reportTrace } from "../src/index.ts";
import { readJson } from "./captures.ts";
import { sharedCases, unpackViewerDir } from "./shared-cases.ts";

const byLine = (rows) => rows.toSorted(([a], [b]) => a - b);

describeWith(["shared"], "reports of real captures", () => {
  test.for(sharedCases(["rocprofv3"]))("the counters of $name equal rocprofv3's", async ({ name }) => {
    const dir = unpackViewerDir("rocprofv3", name);
    const [run] = reportSchema.parse(await reportTrace(dir)).runs;
    const theirs = readJson(join(dir, "code.json")).code.filter((row) => row[6] > 0);
    const ours = run.instructions.map(({ line, hits, latency, stall, idle }) => [line, hits, latency, stall, idle]);
    expect(byLine(ours)).toEqual(theirs.map((row) => [row[2], ...row.slice(6, 10)]));
  });

  const analysed = sharedCases().filter(({ path }) => existsSync(path("analysis.json.gz")));
  test.for(analysed)("the hidden latency of $name equals the viewer's", async ({ path }) => {
    const [run] = (await reportTrace(path("records.ndjson.gz"))).runs;
    const ours = run.instructions.map((i) => [i.line, i.hiddenIdle, i.hiddenStall, i.hiddenIssue]);
    // The viewer also lists the blank row that it gives to unmatched instructions, which comes last.
    const theirs = byLine(readJson(path("analysis.json.gz")).hidden_latency);
    expect(byLine(ours)).toEqual(run.totals.unmatched > 0 ? theirs.slice(0, -1) : theirs);
  });

  test("a directory of PC samples is ranked by those", async () => {
    const [run] = (await reportTrace(unpackViewerDir("pc-sampling"))).runs;
    expect(run).toMatchObject({ rankedBy: "samples", cost: { samples: 4690 }, warnings: [] });
    expect(run.instructions[0]).toMatchObject({ line: 102, isa: "s_barrier", stallReasons: { barrier: 153 } });
  });
});
