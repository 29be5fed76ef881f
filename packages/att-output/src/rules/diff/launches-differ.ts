import { whole } from "../../model/number-text.ts";
import type { ComparisonRule } from "../rule.ts";

// A traced engine's share of one grid varies a little between runs. Another tile or problem size changes it by more.
const LAUNCH_TOLERANCE = 1.25;

/** `launches_differ`: one side launched over 1.25 times the other's waves. */
export const launchesDiffer: ComparisonRule = {
  code: "launches_differ",
  check([baseline, candidate]) {
    const [a, b] = [baseline.shape.occupancy.launchedWaves, candidate.shape.occupancy.launchedWaves];
    if (Math.max(a, b) <= LAUNCH_TOLERANCE * Math.min(a, b)) return undefined;
    return `The runs launched ${whole(a)} and ${whole(b)} waves, so figures per wave may not compare.`;
  },
};
