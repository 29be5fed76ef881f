import * as fc from "fast-check";
import { expect, test } from "vitest";
import { fromJsonNumber, jsonNumberSchema, toJsonNumber } from "../src/index.ts";

test("every double survives JSON", () => {
  return fc.assert(
    fc.property(fc.double(), (value) => {
      const back = fromJsonNumber(jsonNumberSchema.parse(JSON.parse(JSON.stringify(toJsonNumber(value)))));
      return back === value || Object.is(back, value);
    }),
  );
});

test("integers become strings from 2^53 up", () => {
  expect([toJsonNumber(2n ** 53n - 1n), toJsonNumber(2n ** 53n + 1n)]).toEqual([9007199254740991, "9007199254740993"]);
});
