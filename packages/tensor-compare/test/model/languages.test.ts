import { readFileSync } from "node:fs";
import { describeWith, sharedPath } from "@diag/testing";
import { expect, test } from "vitest";
import { parseDims } from "../../src/model/dims.ts";
import { parsePredicate } from "../../src/model/options/predicate.ts";
import { compilePattern } from "../../src/model/options/python-regex.ts";

test.each([
  ["rel <= 0.0085 or max_abs <= 1e-3", true],
  ["0 <= rel < 1e-3", false],
  ["0 <= rel < 1 > mean_abs", true],
  ["not rel > 1 and not (max_abs == 2)", true],
  ["True or False and False", true],
  ["-2 ** 2 == -4 and 2 ** -1 == rel and 2 ** 3 ** 2 == 512", true],
  ["-7 // 2 == -4 and -7 % 2 == 1 and 1_0 - 2 - 3 * .5 / 1.5 == 7", true],
])("%s is %s, as in Python", (text, expected) => {
  expect(parsePredicate(text).holds({ rel: 0.5, max_abs: 1e-3, mean_abs: 0 })).toBe(expected);
});

test.each(["", "rel <", "(rel < 1", "rel = 1", "constructor", "__import__('os')", "rel.real < 1"])(
  "the threshold %j is refused",
  (text) => {
    expect(() => parsePredicate(text)).toThrow(expect.objectContaining({ code: "invalid_option" }));
  },
);

test.each([
  ["(?P<n>a+)_(?P=n)", "aa_aa", "aa_a"],
  ["(?i)MLP", "mlp", "ml"],
  [String.raw`\Aa\-b\_\#\Z`, "a-b_#", "a-b_#x"],
  ["a{,2}|{x}", "{x}", "aaa"],
  [String.raw`[]\w]+`, "]层_1", "-"],
  ["(?x) a b # note", "ab", "a b"],
  ["a(?#note)|b", "b", "ab"],
])("the pattern %s matches %s and not %s", (pattern, yes, no) => {
  const { whole } = compilePattern(pattern, "test");
  expect([whole.test(yes), whole.test(no)]).toEqual([true, false]);
});

test.each([
  ["(?>a)", "atomic group"],
  ["a++", "possessive"],
  ["(a)?(?(1)b)", "conditional"],
  ["(?i:a)b", "scoped flag"],
  ["[[:digit:]]", "POSIX class"],
  ["a)|(b", "not valid"],
])("the pattern %s is refused by name", (pattern, name) => {
  expect(() => compilePattern(pattern, "test")).toThrow(name);
});

describeWith(["shared"], "dims", () => {
  test.each(JSON.parse(readFileSync(sharedPath("tensor-compare/dims-examples.json"), "utf8")))(
    "$text",
    ({ text, error, dims, replicated, dp_alias }) => {
      if (error) expect(() => parseDims(text)).toThrow(expect.objectContaining({ code: "invalid_dims" }));
      else expect(parseDims(text)).toEqual({ dims, replicated, dpAlias: dp_alias ?? undefined });
    },
  );
});
