import { percent } from "../../model/number-text.ts";
import { CAUSE_NAMES } from "../../model/report.ts";
import type { Answer, Evidence } from "../rule.ts";
import { adviceFor } from "./advice.ts";

// A pipe that is this busy sets the pace, whatever the waves wait for in between.
const SATURATED = 0.8;

export function saturatedPipe(evidence: Evidence): Answer | undefined {
  const { matrix, vector } = evidence.shape.pipes;
  if (Math.max(matrix, vector) < SATURATED) return undefined;
  const [bound, pipe, busy] =
    matrix >= SATURATED ? (["matrix", "it", matrix] as const) : (["issue", "the vector pipe", vector] as const);
  const sentence = `Bound by ${CAUSE_NAMES[bound]}: ${pipe} is busy ${percent(Math.min(busy, 1))} of the time.`;
  return { bound, sentence, advice: adviceFor([bound], evidence) };
}
