import { expect, test } from "vitest";
import { withStallsFolded } from "../../src/analyse/compare/worker-stalls.ts";

const of = (metric, verdict, ratio) => ({ benchmark: "", candidate: "new", metric, verdict, ratio, marginPercent: 2 });

test.each([
  ["slower", "slower", 1.3, "wall"],
  ["equivalent", "slower", 1.3, "wall_mean"],
  ["equivalent", "inconclusive", 1.3, "wall_mean"],
  ["equivalent", "inconclusive", 1.01, "wall"],
  ["inconclusive", "inconclusive", 1.3, "wall"],
])("of a typical call that is %s and a mean that is %s at %d, %s is kept", (typical, mean, ratio, metric) => {
  const both = [of("wall", typical, 1), of("wall_mean", mean, ratio)];
  expect(withStallsFolded(both, {})).toMatchObject([{ metric }]);
  expect(withStallsFolded(both, { limits: { wall_mean: 5 } })).toEqual(both);
});
