import { count } from "@diag/terminal";
import { percent, whole } from "../../model/number-text.ts";
import { CAUSE_NAMES, type Cause, type Verdict } from "../../model/report.ts";
import type { Answer, Evidence } from "../rule.ts";
import { adviceFor, isBound } from "./advice.ts";

// A cause leads when it has this share, and this many times the share of the next. Curing a smaller one, or one
// with a close rival, leaves most of the time where it was.
const LEAD = { share: 0.4, factor: 1.25 };

export function leadingCause(evidence: Evidence): Answer | undefined {
  const [first, second] = evidence.causes;
  if (!first || !isBound(first.cause)) return undefined;
  if (first.share < Math.max(LEAD.share, LEAD.factor * rivalShare(first.cause, evidence.causes))) return undefined;
  const rival = second ? `, against ${percent(second.share)} for ${CAUSE_NAMES[second.cause]}` : "";
  const sentence = `Bound by ${CAUSE_NAMES[first.cause]}: ${percent(first.share)} of ${describeTotal(evidence)}${rival}.`;
  return { bound: first.cause, sentence, advice: adviceFor([first.cause], evidence) };
}

/** The answer where no rule has one. */
export function noSingleBound(evidence: Evidence): Answer {
  const leaders = evidence.causes.slice(0, 3);
  const shares = leaders.map(({ cause, share }) => `${percent(share)} ${CAUSE_NAMES[cause]}`).join(", ");
  const suspects = leaders.flatMap(({ cause }): Cause[] => (cause === "memory_or_lds" ? ["memory", "lds"] : [cause]));
  const advice = adviceFor([...new Set(suspects.filter(isBound))].slice(0, 2), evidence);
  return { bound: "mixed", sentence: `No single bound: of ${describeTotal(evidence)}, ${shares}.`, advice };
}

function describeTotal({ rankedBy, cost }: Evidence): string {
  return rankedBy === "samples" ? count(cost.samples, "sample") : `${whole(cost.exposed)} exposed cycles`;
}

/** The share of the strongest other cause, if all the waits that could be for memory or for LDS were its own. */
function rivalShare(leader: Cause, causes: Verdict["causes"]): number {
  const shareOf = (wanted: Cause): number => causes.find(({ cause }) => cause === wanted)?.share ?? 0;
  const rivals = (["memory", "lds", "barrier", "issue", "matrix", "other"] as const).filter(
    (cause) => cause !== leader,
  );
  return Math.max(
    ...rivals.map((cause) => shareOf(cause) + (cause === "memory" || cause === "lds" ? shareOf("memory_or_lds") : 0)),
  );
}
