import { isDiagError } from "@diag/calls";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parseDims } from "../../src/model/dims.ts";
import { parsePredicate } from "../../src/model/options/predicate.ts";
import { compilePattern } from "../../src/model/options/python-regex.ts";

const numRuns = Number(process.env.DIAG_FUZZ_RUNS ?? 300);

test.each([
  ["s[cp:zigzag+partial,sp] 1 (n*d)[tp] # ep:replicated dp:=attn_dp", parseDims],
  [
    "(0 <= rel < 1e-3 or not max_abs ** 2 / 3 > -.5) and mean_abs % 2",
    (text) => parsePredicate(text).holds({ rel: 0, max_abs: 1, mean_abs: 2 }),
  ],
  [
    String.raw`(?i)\A(?P<n>[]\w-]{,3})\.(?P=n)(?#c)\U0001F600\Z`,
    (text) => compilePattern(text, "test").whole.test("a.a"),
  ],
])("mutations of %s are parsed or refused with a DiagError", async (valid, parse) => {
  const edit = fc.tuple(
    fc.noBias(fc.nat(valid.length)),
    fc.nat(3),
    fc.oneof(fc.constantFrom("", ...valid), fc.string({ unit: "binary", maxLength: 2 })),
  );
  const property = fc.property(fc.array(edit, { minLength: 1, maxLength: 4 }), (edits) => {
    try {
      parse(
        edits.reduce((text, [at, removed, inserted]) => text.slice(0, at) + inserted + text.slice(at + removed), valid),
      );
    } catch (error) {
      expect(isDiagError(error), String(error)).toBe(true);
    }
  });
  await fc.assert(property, { numRuns });
});
