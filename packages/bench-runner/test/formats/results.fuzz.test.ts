import { writeFileSync } from "node:fs";
import { isDiagError } from "@diag/calls";
import { mutatedTokens } from "@diag/testing";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parseCallgrind } from "../../src/formats/tool-output/callgrind.ts";
import { parsePerfStat } from "../../src/formats/tool-output/perf-stat.ts";
import { benchReportSchema, compareResults, exportReport, formatReport, renderReport } from "../../src/index.ts";
import { fixture, fixtureText, savedAs } from "../samples.ts";

const numRuns = Number(process.env.DIAG_FUZZ_RUNS ?? 300);

test.each(["hyperfine/two-commands.json", "pyperf/timeit.json", "skybison/time-perfstat.json", "saved/version-1.json"])(
  "a damaged %s gives a sound report or a clear error",
  (name) => {
    const path = savedAs("damaged.json", "");
    const property = fc.asyncProperty(mutatedTokens(JSON.stringify(JSON.parse(fixtureText(name)))), async (text) => {
      writeFileSync(path, text);
      const report = await compareResults([fixture(name), path]).catch((error) =>
        isDiagError(error) ? null : Promise.reject(error),
      );
      if (!report) return;
      benchReportSchema.parse(JSON.parse(JSON.stringify(report)));
      const [page] = renderReport(report).split("<script>");
      expect(formatReport(report) + exportReport(report, "markdown") + page).not.toMatch(/NaN|undefined/);
    });
    return fc.assert(property, { numRuns });
  },
);

test("a damaged profile gives a whole count or a clear error", () =>
  fc.assert(
    fc.property(mutatedTokens(fixtureText("valgrind/callgrind-cachesim.out")), (text) => {
      try {
        return Number.isInteger(parseCallgrind(text, "out").instructions);
      } catch (error) {
        return isDiagError(error);
      }
    }),
    { numRuns },
  ));

test("damaged output of perf gives a number or null", () =>
  fc.assert(
    fc.property(mutatedTokens(fixtureText("perf/software-events-o-file.txt")), (text) =>
      Object.values(parsePerfStat(text, ["cpu-clock", "cycles"])).every((value) => value === null || value >= 0),
    ),
    { numRuns },
  ));
