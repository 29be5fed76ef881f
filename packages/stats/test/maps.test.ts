import * as fc from "fast-check";
import { expect, test } from "vitest";
import { groupBy } from "../src/index.ts";

test("grouping agrees with the built-in one of newer Nodes, in order too", () =>
  fc.assert(
    fc.property(fc.array(fc.nat(20)), (numbers) => {
      const remainder = (number) => number % 3;
      expect([...groupBy(numbers, remainder)]).toEqual([...Map.groupBy(numbers, remainder)]);
    }),
  ));
