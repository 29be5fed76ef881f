import { count } from "@diag/terminal";
import { percent, whole } from "../../model/number-text.ts";
import { CAUSE_NAMES, type Cause } from "../../model/report.ts";
import type { Answer, Evidence } from "../rule.ts";
import { adviceFor, type Finding } from "./advice.ts";
import { bytesPerCycle, isStreaming, MEMORY_CAUSES, memoryFinding, shareOf } from "./memory-finding.ts";

// A bound leads when it has this share, and this many times the share of the next. Curing a smaller one, or one
// with a close rival, leaves most of the time where it was.
const LEAD = { share: 0.4, factor: 1.25 };
const WORTH_NAMING = 0.1;
// With the vector pipe this busy, curing the leader soon makes issue the bound.
const CLOSE_BEHIND = 0.6;
const BOUNDS = ["memory", "lds", "barrier", "issue", "matrix"] as const;
type Bound = (typeof BOUNDS)[number];

const causesOf = (bound: Bound): readonly Cause[] => (bound === "memory" ? MEMORY_CAUSES : [bound]);
const findingOf = (bound: Bound, evidence: Evidence): Finding => (bound === "memory" ? memoryFinding(evidence) : bound);

/**
 * `memory`, `lds`, `barrier`, `issue` or `matrix`: that cause has 40% of the exposed cycles and 1.25 times any other,
 * even if all waits for memory and LDS together were the other's. Where none leads, `mixed`.
 */
export function leadingCause(evidence: Evidence): Answer | undefined {
  const bound = BOUNDS.find(
    (candidate) =>
      shareOf(evidence, ...causesOf(candidate)) >= Math.max(LEAD.share, LEAD.factor * rivalShare(candidate, evidence)),
  );
  if (!bound) return undefined;
  const finding = findingOf(bound, evidence);
  const { vector } = evidence.shape.pipes;
  const isIssueClose = bound !== "issue" && finding !== "memory_bandwidth" && vector >= CLOSE_BEHIND;
  const [rival] = byShare(evidence).filter((entry) => entry.bound !== bound);
  const parts = evidence.causes.filter(({ cause, share }) => causesOf(bound).includes(cause) && share >= WORTH_NAMING);
  const split = parts.map(({ cause, share }) => `${percent(share)} ${nameOf(cause, evidence)}`).join(", ");
  const isSplit = parts.length > 1 && finding !== "memory_bandwidth";
  const name = finding === "memory_bandwidth" ? "memory bandwidth" : nameOf(parts[0]?.cause ?? bound, evidence);
  const named = isSplit || finding === "memory_bandwidth" ? causesOf(bound) : [parts[0]?.cause ?? bound];
  const amount = `${percent(shareOf(evidence, ...named))} of ${describeTotal(evidence)}`;
  const against = rival ? `, against ${percent(rival.share)} for ${rival.name}` : "";
  const sentences = [
    `Bound by ${isSplit ? "memory" : name}: ${amount}${isSplit ? ` (${split})` : ""}${against}.`,
    bound === "memory" &&
      isStreaming(evidence) &&
      `If all lanes are active, a compute unit asks for ${whole(bytesPerCycle(evidence))} bytes a cycle, about all that HBM can give it.`,
    describeMatrixUse(evidence),
    isIssueClose && `Issue is close behind: the vector pipe is busy ${percent(vector)} of the time.`,
  ];
  const advice = adviceFor(
    isIssueClose && !(bound === "memory" && isStreaming(evidence)) ? [finding, "issue"] : [finding],
    evidence,
  );
  return { bound, finding, sentence: sentences.filter(Boolean).join(" "), advice };
}

/** The answer where no rule has one. */
export function noSingleBound(evidence: Evidence): Answer {
  const leaders = byShare(evidence).slice(0, 3);
  const shares = leaders.map(({ name, share }) => `${percent(share)} ${name}`).join(", ");
  const suspects = leaders.flatMap(({ bound }): Bound[] =>
    bound === "memory_or_lds" ? ["memory", "lds"] : bound === "other" ? [] : [bound],
  );
  const findings = [...new Set(suspects)].slice(0, 2).map((bound) => findingOf(bound, evidence));
  const sentence = `No single bound: of ${describeTotal(evidence)}, ${shares}. ${describeMatrixUse(evidence)}`.trim();
  return { bound: "mixed", sentence, advice: adviceFor(findings, evidence) };
}

/** The causes, with the kinds of memory together. The largest is first. */
function byShare(evidence: Evidence): { bound: Bound | "memory_or_lds" | "other"; name: string; share: number }[] {
  return ([...BOUNDS, "memory_or_lds", "other"] as const)
    .map((bound) =>
      bound === "memory"
        ? { bound, name: "memory", share: shareOf(evidence, ...MEMORY_CAUSES) }
        : { bound, name: nameOf(bound, evidence), share: shareOf(evidence, bound) },
    )
    .filter(({ share }) => share > 0)
    .sort((a, b) => b.share - a.share);
}

function nameOf(cause: Cause, { isOfIdleMatrix }: Evidence): string {
  return cause === "matrix" && isOfIdleMatrix ? "MFMAs that wait for their operands" : CAUSE_NAMES[cause];
}

function describeMatrixUse({ isOfIdleMatrix, shape }: Evidence): string {
  return isOfIdleMatrix ? `The matrix pipe is busy ${percent(shape.pipes.matrix)} of the time.` : "";
}

function describeTotal({ rankedBy, cost, isOfIdleMatrix }: Evidence): string {
  if (isOfIdleMatrix) return "the matrix pipe's idle time";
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
