import { count } from "@diag/terminal";
import type { IdleMatrix } from "../analyse/hotspots/while-matrix-idles.ts";
import { whole } from "../model/number-text.ts";
import type { Verdict } from "../model/report.ts";
import type { Evidence } from "./rule.ts";
import { RULES } from "./table.ts";
import { withCeilings } from "./verdict/ceiling.ts";
import { noSingleBound } from "./verdict/leading-cause.ts";
import { withSmallGrid } from "./verdict/small-grid.ts";

export function judgeRun(evidence: Evidence, idle?: IdleMatrix): Verdict {
  const { gaps, causes } = evidence;
  const judged = idle ? { ...evidence, ...idle, isOfIdleMatrix: true } : evidence;
  const answer = withSmallGrid(
    RULES.verdict.map((rule) => rule(judged)).find(Boolean) ?? noSingleBound(judged),
    judged,
  );
  const incomplete = gaps.length > 0 ? `Incomplete: ${gaps.join("; ")}. ` : "";
  const isTimed = answer.bound !== "undecided" && evidence.rankedBy === "exposed";
  const coverage = `${incomplete}${describeCoverage(evidence)}`;
  return {
    ...answer,
    coverage,
    gaps,
    causes,
    ...(idle && { matrixIdle: idle.causes }),
    ...(isTimed && withCeilings(answer, evidence)),
  };
}

function describeCoverage({ totals, rankedBy, cost, shape: { occupancy, traced } }: Evidence): string {
  if (rankedBy === "samples") return `This rests on ${count(cost.samples, "PC sample")}, which carry no timing.`;
  if (rankedBy === "latency") return `This rests on the totals of ${count(cost.hits, "instruction")}.`;
  const waves = `${whole(totals.waves)} of ${count(Math.max(occupancy.launchedWaves, totals.waves), "wave")}`;
  const units = `${traced.computeUnits} of ${count(Math.max(occupancy.computeUnits, traced.computeUnits), "compute unit")}`;
  return `Traced ${waves} on ${units} seen; the rest of the GPU was not traced.`;
}
