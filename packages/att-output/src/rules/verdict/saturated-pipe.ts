import { percent } from "../../model/number-text.ts";
import { CAUSE_NAMES } from "../../model/report.ts";
import type { Answer, Evidence } from "../rule.ts";
import { adviceFor } from "./advice.ts";
import { SATURATED } from "./ceiling.ts";

/** `matrix` or `issue`: that pipe, or the vector pipe, is busy at least 80% of the time. */
export function saturatedPipe(evidence: Evidence): Answer | undefined {
  const { matrix, vector } = evidence.shape.pipes;
  if (Math.max(matrix, vector) < SATURATED) return undefined;
  const [bound, pipe, busy] =
    matrix >= SATURATED ? (["matrix", "it", matrix] as const) : (["issue", "the vector pipe", vector] as const);
  const sentence = `Bound by ${CAUSE_NAMES[bound]}: ${pipe} is busy ${percent(busy)} of the time.`;
  return { bound, finding: bound, sentence, advice: adviceFor([bound], evidence) };
}
