import { writeFileSync } from "node:fs";
import { isDiagError } from "@diag/errors";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { benchReportSchema, compareResults, exportReport, formatReport, renderReport } from "../../src/index.ts";
import { parseCallgrind } from "../../src/read/callgrind.ts";
import { parsePerfStat } from "../../src/read/perf-stat.ts";
import { fixture, fixtureText, savedAs } from "../samples.ts";

const numRuns = Number(process.env.DIAG_FUZZ_RUNS ?? 300);
const TOKEN = /"[^"]*"|[\w.+-]+|[^\w]/g;
const REPLACEMENTS = [
  "",
  "0",
  "-1",
  "1e308",
  "1e-320",
  "null",
  "[]",
  "{}",
  '""',
  '"__proto__"',
  '"wall"',
  "true",
  "\n",
  ";",
];

/** The text with a few tokens replaced, which keeps much JSON valid. */
function mutationsOf(text) {
  const tokens = text.match(TOKEN);
  const replacement = fc.oneof(fc.constantFrom(...REPLACEMENTS), fc.constantFrom(...tokens));
  return fc.array(fc.tuple(fc.nat(tokens.length - 1), replacement), { minLength: 1, maxLength: 2 }).map((edits) => {
    const edited = [...tokens];
    for (const [index, token] of edits) edited[index] = token;
    return edited.join("");
  });
}

test.each(["hyperfine/two-commands.json", "pyperf/timeit.json", "skybison/time-perfstat.json", "saved/version-1.json"])(
  "a damaged %s gives a sound report or a clear error",
  (name) => {
    const path = savedAs("damaged.json", "");
    const property = fc.asyncProperty(mutationsOf(JSON.stringify(JSON.parse(fixtureText(name)))), async (text) => {
      writeFileSync(path, text);
      const report = await compareResults([fixture(name), path]).catch((error) =>
        isDiagError(error) ? null : Promise.reject(error),
      );
      if (!report) return;
      benchReportSchema.parse(JSON.parse(JSON.stringify(report)));
      expect(formatReport(report) + exportReport(report, "markdown") + renderReport(report)).not.toMatch(
        /NaN|undefined/,
      );
    });
    return fc.assert(property, { numRuns });
  },
);

test("a damaged profile gives a whole count or a clear error", () =>
  fc.assert(
    fc.property(mutationsOf(fixtureText("valgrind/callgrind-cachesim.out")), (text) => {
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
    fc.property(mutationsOf(fixtureText("perf/software-events-o-file.txt")), (text) =>
      Object.values(parsePerfStat(text, ["cpu-clock", "cycles"])).every((value) => value === null || value >= 0),
    ),
    { numRuns },
  ));
