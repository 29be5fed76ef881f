import { expect, test } from "vitest";
import * as att from "../src/index.ts";
import { fixture, readJson } from "./captures.ts";

const { check, report, diff } = readJson(fixture("results-v1.json.gz"));

test("the results of the first release parse whole", () => {
  expect(att.checkSchema.parse(check)).toEqual(check);
  expect(att.reportSchema.parse(report)).toEqual(report);
  expect(att.diffSchema.parse(diff)).toEqual(diff);
});

test.for([
  ["formatCheck", att.formatCheck, check, "is valid"],
  ["formatReport", att.formatReport, report, report.runs[0].verdict.sentence],
  ["formatReport", att.formatReport, { ...report, runs: [report.runs[0], report.runs[0]] }, "2 runs"],
  ["renderReport", att.renderReport, report, report.runs[0].verdict.sentence],
  ["formatDiff", att.formatDiff, diff, diff.sentence],
  ["renderDiff", att.renderDiff, diff, diff.sentence],
])("%s takes a result of the first release", ([, present, result, answer]) => {
  const text = present(result);
  expect(text).toContain(answer);
  expect(text).not.toMatch(/>undefined|undefined<| undefined |NaN%/);
});
