import { count } from "@diag/terminal";
import { whole } from "../model/number-text.ts";
import type { Verdict } from "../model/report.ts";
import type { Evidence } from "./rule.ts";
import { RULES } from "./table.ts";
import { noSingleBound } from "./verdict/leading-cause.ts";

export function judgeRun(evidence: Evidence): Verdict {
  const { gaps, causes } = evidence;
  const answer = RULES.verdict.map((rule) => rule(evidence)).find(Boolean) ?? noSingleBound(evidence);
  const incomplete = gaps.length > 0 ? `Incomplete: ${gaps.join("; ")}. ` : "";
  return { ...answer, coverage: `${incomplete}${describeCoverage(evidence)}`, gaps, causes };
}

function describeCoverage({ totals, rankedBy, cost, shape: { occupancy, traced } }: Evidence): string {
  if (rankedBy === "samples") return `This rests on ${count(cost.samples, "PC sample")}, which carry no timing.`;
  const waves = `${whole(totals.waves)} of ${count(Math.max(occupancy.launchedWaves, totals.waves), "wave")}`;
  const units = `${traced.computeUnits} of ${count(Math.max(occupancy.computeUnits, traced.computeUnits), "compute unit")}`;
  return `Traced ${waves} on ${units} seen; the rest of the GPU was not traced.`;
}
