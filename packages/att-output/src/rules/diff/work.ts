import { sumOf } from "../../analyse/statistics.ts";
import type { Diff } from "../../model/diff.ts";
import { bytesPerLane, multiplyAdds } from "../../model/isa.ts";
import type { RunReport } from "../../model/report.ts";

// A traced engine's share of one grid varies a little between runs.
const TOLERANCE = 1.25;

// The first that both sides have decides: a better tiling moves fewer bytes for the same product.
const MEASURES = [
  ["matrix multiply-adds", multiplyAdds],
  ["bytes of global loads and stores", bytesPerLane],
] as const;

export function compareWork([baseline, candidate]: Diff["runs"]): NonNullable<Diff["work"]> {
  for (const [name, amountOf] of MEASURES) {
    const times = workOf(candidate, amountOf) / workOf(baseline, amountOf);
    if (!(times > 0 && times < Infinity)) continue;
    const isComparable = Math.max(times, 1 / times) <= TOLERANCE;
    const opening = isComparable ? "The work is comparable" : "The work may differ";
    return { isComparable, sentence: `${opening}: the candidate has ${times.toFixed(2)} times the ${name}.` };
  }
  return { isComparable: null, sentence: "Nothing shows whether the two did the same work." };
}

/** That of the traced waves, scaled to the launched ones. */
function workOf({ instructions, totals, shape }: RunReport, amountOf: (isa: string) => number): number {
  return (sumOf(instructions, ({ isa, hits }) => hits * amountOf(isa)) * shape.occupancy.launchedWaves) / totals.waves;
}
