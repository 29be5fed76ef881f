import { expect, test } from "vitest";
import { optionWarnings } from "../src/index.ts";

const KNOWN = { metrics: true, marginPercent: true, signal: true };

test.each([
  ["margn", "marginPercent"],
  ["metric", "metrics"],
  ["SIGNAL", "signal"],
])("%s is taken for %s", (given, meant) => {
  expect(optionWarnings("compare", { [given]: 1, metrics: [], unset: undefined }, KNOWN)).toEqual([
    { code: "unknown_option", message: `compare has no option "${given}", and ignored it. The nearest is "${meant}".` },
  ]);
});
