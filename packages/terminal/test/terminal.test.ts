import { execFileSync } from "node:child_process";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import {
  count,
  csvLine,
  formatBytes,
  formatRanges,
  formatTable,
  inert,
  palette,
  shellWords,
  shorten,
} from "../src/index.ts";

test("control characters are spelled out, and other text is left alone", () => {
  expect(inert("a\x1b[31m\n\u202eé漢")).toBe("a\\x1b[31m\\n\\u202eé漢");
  return fc.assert(fc.property(fc.string({ unit: "binary" }), (text) => !/\p{Cc}/u.test(inert(text))));
});

test("a shell splits quoted words back into the same words", () => {
  const words = ["plain", "", "two words", "it's", "$HOME `id` *", "a\nb"];
  const output = execFileSync("sh", ["-c", `printf '%s\\0' ${shellWords(words)}`], { encoding: "utf8" });
  expect(output.split("\0").slice(0, -1)).toEqual(words);
});

test("integers are shown as ranges, and counted past the limit", () => {
  expect(formatRanges([513, 2, 0, 1, 1])).toBe("0-2, 513");
  expect(formatRanges([0, 2, 4, 5, 6], 2)).toBe("0, 2 and 3 more");
});

test("quantities read as they are spoken", () => {
  expect([count(1, "rank"), count(1234567, "rank"), count(0.12345, "hit")]).toEqual([
    "1 rank",
    "1,234,567 ranks",
    "0.12345 hits",
  ]);
  expect([formatBytes(999), formatBytes(999_999), formatBytes(2.5e12)]).toEqual(["999 B", "1.0 MB", "2.5 TB"]);
});

test("shortening never splits a character", () => {
  expect([shorten("😀😀😀", 3), shorten("😀😀😀😀", 3)]).toEqual(["😀😀😀", "😀😀…"]);
});

test("a table aligns its columns and keeps its cells inert", () => {
  const rows = [
    ["a\nb", "1"],
    ["abcdefgh", "200"],
  ];
  expect(
    formatTable(
      [
        { title: "name", maxWidth: 5 },
        { title: "n", align: "right" },
      ],
      rows,
    ),
  ).toEqual(["name     n", "a\\nb     1", "abcd…  200"]);
});

test("colour is off unless asked for", () => {
  expect([palette().bad("x"), palette({ color: true }).bad("x")]).toEqual(["x", "\x1b[31mx\x1b[39m"]);
});

test("CSV quotes what needs it, and keeps formulas as text", () => {
  expect(csvLine(["=1+1", " @x", "-3", -3, 'a,"b"', null, "plain"])).toBe(`'=1+1,' @x,-3,-3,"a,""b""",,plain`);
});
