import { join } from "node:path";
import { demoPath, describeWith, runCoreInBrowser, scratchDir } from "@diag/testing";
import { expect, test } from "vitest";
import { compareResults, followHistory, formatReport, renderHistory, renderReport, runSuite } from "../src/index.ts";

// The last bits of Math.log and Math.exp differ between versions of V8.
const rounded = (value) =>
  JSON.parse(JSON.stringify(value, (_, one) => (typeof one === "number" ? Number(one.toPrecision(10)) : one)));

describeWith(["chromium"], "the core in Chromium", () => {
  test("compares and follows the demo's suites as Node does", async () => {
    const folder = scratchDir();
    const paths = [join(folder, "1.json"), join(folder, "2.json")];
    for (const [index, version] of ["before", "after"].entries()) {
      const interpreters = [{ name: "node", program: process.execPath, suite: demoPath("bench", version) }];
      await runSuite({ interpreters, runs: 3, minSeconds: 0.005, save: paths[index] });
    }
    const inBrowser = await runCoreInBrowser("bench-runner", folder, async (core, results) => {
      const [report, history] = [await core.compareResults(results.list()), await core.followHistory([results])];
      return [report, history, core.formatReport(report), core.renderReport(report), core.renderHistory(history)];
    });
    const [report, history] = [await compareResults(paths), await followHistory([folder])];
    expect(report.comparisons).toHaveLength(2);
    expect(rounded(inBrowser)).toEqual(
      rounded([report, history, formatReport(report), renderReport(report), renderHistory(history)]),
    );
  });
});
