import { architectureOf } from "../../model/architectures.ts";
import type { Answer, Evidence } from "../rule.ts";

const MORE_WORKGROUPS =
  "Launch more workgroups (smaller tiles, a split reduction, a larger batch): every wave started at once, and there is room for more.";

/** Adds to an answer that the grid leaves compute units idle, or waves alone with their stalls. */
export function withSmallGrid(answer: Answer, { resources, target, shape }: Evidence): Answer {
  if (answer.bound === "undecided" || resources?.wavesQueued !== false) return answer;
  const units = architectureOf(target)?.unitsPerEngine ?? 0;
  const leavesUnitsIdle = resources.unitsPerEngine <= units / 2;
  const isStalled = ["memory_latency", "lds", "barrier", undefined].includes(answer.finding);
  // Without metadata, LDS might not let a second workgroup in either.
  const hasRoom = resources.limit === "grid" && (resources.peakWaves === 1 || resources.needs !== null);
  if (!leavesUnitsIdle && !(isStalled && hasRoom && shape.traced.wavesPerSimd < 3)) return answer;
  const reason = leavesUnitsIdle
    ? `: it reaches ${resources.unitsPerEngine} of a shader engine's ${units} or more compute units`
    : " to hide stalls";
  return {
    ...answer,
    ...(isStalled && { finding: "small_grid" }),
    sentence: `${answer.sentence} The grid is too small${reason}.`,
    advice: [MORE_WORKGROUPS, ...answer.advice],
  };
}
