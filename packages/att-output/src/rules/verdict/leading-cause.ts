import { count } from "@diag/terminal";
import { percent, whole } from "../../model/number-text.ts";
import { CAUSE_NAMES, type Cause } from "../../model/report.ts";
import type { Answer, Evidence } from "../rule.ts";
import { adviceFor, type Finding } from "./advice.ts";
import { bytesPerCycle, MEMORY_CAUSES, memoryFinding, shareOf } from "./memory-finding.ts";

// A bound leads when it has this share, and this many times the share of the next. Curing a smaller one, or one
// with a close rival, leaves most of the time where it was.
const LEAD = { share: 0.4, factor: 1.25 };
const WORTH_NAMING = 0.1;
const BOUNDS = ["memory", "lds", "barrier", "issue", "matrix"] as const;
type Bound = (typeof BOUNDS)[number];

const causesOf = (bound: Bound): readonly Cause[] => (bound === "memory" ? MEMORY_CAUSES : [bound]);
const findingOf = (bound: Bound, evidence: Evidence): Finding => (bound === "memory" ? memoryFinding(evidence) : bound);

export function leadingCause(evidence: Evidence): Answer | undefined {
  const bound = BOUNDS.find(
    (candidate) =>
      shareOf(evidence, ...causesOf(candidate)) >= Math.max(LEAD.share, LEAD.factor * rivalShare(candidate, evidence)),
  );
  const first = bound && evidence.causes.find(({ cause }) => causesOf(bound).includes(cause));
  if (!bound || !first) return undefined;
  const finding = findingOf(bound, evidence);
  const advice = adviceFor([finding], evidence);
  if (finding === "memory_bandwidth") {
    const traffic = `a compute unit asks for up to ${whole(bytesPerCycle(evidence))} bytes a cycle, about all that HBM can give it`;
    const waiting = `${percent(shareOf(evidence, ...MEMORY_CAUSES))} of ${describeTotal(evidence)}`;
    return { bound, finding, sentence: `Bound by memory bandwidth: ${waiting}, and ${traffic}.`, advice };
  }
  const own = evidence.causes.filter(({ cause, share }) => causesOf(bound).includes(cause) && share >= WORTH_NAMING);
  const rival = evidence.causes.find(({ cause }) => !causesOf(bound).includes(cause));
  const others = own.slice(1).map(({ cause, share }) => `, with ${percent(share)} more for ${CAUSE_NAMES[cause]}`);
  const against = rival ? `, against ${percent(rival.share)} for ${CAUSE_NAMES[rival.cause]}` : "";
  const amount = `${percent(first.share)} of ${describeTotal(evidence)}${others.join("")}`;
  return { bound, finding, sentence: `Bound by ${CAUSE_NAMES[first.cause]}: ${amount}${against}.`, advice };
}

/** The answer where no rule has one. */
export function noSingleBound(evidence: Evidence): Answer {
  const leaders = evidence.causes.slice(0, 3);
  const shares = leaders.map(({ cause, share }) => `${percent(share)} ${CAUSE_NAMES[cause]}`).join(", ");
  const suspects = leaders.flatMap(({ cause }): Bound[] =>
    cause === "memory_or_lds" ? ["memory", "lds"] : BOUNDS.filter((bound) => causesOf(bound).includes(cause)),
  );
  const findings = [...new Set(suspects)].slice(0, 2).map((bound) => findingOf(bound, evidence));
  const sentence = `No single bound: of ${describeTotal(evidence)}, ${shares}.`;
  return { bound: "mixed", sentence, advice: adviceFor(findings, evidence) };
}

function describeTotal({ rankedBy, cost }: Evidence): string {
  return rankedBy === "samples" ? count(cost.samples, "sample") : `${whole(cost.exposed)} exposed cycles`;
}

/** The share of the strongest other bound, if all the waits that could be for memory or for LDS were its own. */
function rivalShare(leader: Bound, evidence: Evidence): number {
  const shares = BOUNDS.filter((bound) => bound !== leader).map(
    (bound) =>
      shareOf(evidence, ...causesOf(bound)) +
      (bound === "memory" || bound === "lds" ? shareOf(evidence, "memory_or_lds") : 0),
  );
  return Math.max(...shares, shareOf(evidence, "other"));
}
