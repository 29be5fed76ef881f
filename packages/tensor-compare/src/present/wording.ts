// The sentences that the text and the page share.

import type { Warning } from "@diag/calls";
import { count, formatRanges, listSome } from "@diag/terminal";
import type { Comparison } from "../model/comparison.ts";
import type { Diagnosis } from "../model/diagnosis.ts";
import { formatNumber } from "../model/format-number.ts";
import { isAccountedFor, labeller } from "../model/tensor-result.ts";
import { distributionLines, inferenceLines, namesIn, weightLines } from "./inferences.ts";

export interface Answer {
  readonly tone: "good" | "bad" | "doubt";
  readonly sentence: string;
  readonly evidence: readonly string[];
}

export function answerOf(comparison: Comparison): Answer {
  const { tensors, summary, firstDivergent, exitCode, part, verdict, warnings } = comparison;
  const scope = part ? `Part ${part.index} of ${part.count}: ` : "";
  const first = firstDivergent && tensors[firstDivergent.index];
  if (first) {
    const { diagnosis } = firstDivergent;
    const allowed = exitCode === 0 ? ["Every failure is allowed by the pattern."] : [];
    const unseen = tensors
      .slice(0, firstDivergent.index)
      .filter((tensor) => tensor.status === "errored" || (tensor.status === "skipped" && !isAccountedFor(tensor)));
    const isFirst = unseen.length === 0 && !comparison.gaps?.some(({ code }) => code === "files_ignored");
    const claim = first.reason === "unreadable" ? "first failure is" : "runs first diverge at";
    const ofRuns = isFirst ? `The ${claim}` : `Of the tensors compared, the ${claim}`;
    const verb = comparison.weights && first.reason !== "unreadable" ? "The checkpoints differ at" : ofRuns;
    const { pairing } = first;
    const unsure = pairing?.by === "order" ? " Only order and shape say so, which is unsure." : "";
    const whereabouts = [
      ...(pairing && pairing.by !== "wrapper"
        ? [
            `The baseline's ${namesIn(pairing, pairing.baseline)} is the target's ${namesIn(pairing, pairing.target)}.${unsure}`,
          ]
        : []),
      ...(firstDivergent.module === undefined
        ? []
        : [`The inputs of ${firstDivergent.module} agree, so the fault lies in that module.`]),
    ];
    const earlier = `The fault may lie in ${count(unseen.length, "earlier tensor")} that went uncompared: ${listSome(unseen.map(labeller(tensors)))}.`;
    // Its name is only that of a file.
    const isBare = tensors.length === 1 && first.reason !== "unreadable" && comparison.setup.areBareTensors;
    const subject = isBare ? "The two tensors differ" : `${verb} ${labeller(tensors)(first)}`;
    const sentence = `${scope}${subject}: ${diagnosis?.description ?? first.message}.`.replace(/\?\.$/, "?");
    return {
      tone: exitCode === 0 ? "doubt" : "bad",
      sentence,
      evidence: [
        ...(unseen.length > 0 && !comparison.weights ? [earlier] : []),
        ...whereabouts,
        ...(diagnosis ? evidenceOf(diagnosis) : []),
        ...(comparison.weights ? weightLines(comparison) : followers(comparison)),
        ...allowed,
        ...omissions(comparison),
      ],
    };
  }
  const passed = count(summary.passed, "tensor");
  const unpaired = tensors.filter(({ required }) => required).length;
  const tied = tensors.flatMap(({ name, message, tiedTo }) => (tiedTo === undefined ? [] : `${name}: ${message}.`));
  const inner = tensors.filter(({ coveredBy }) => coveredBy !== undefined).map(labeller(tensors));
  const covered = `${count(inner.length, "tensor")} had no counterpart, inside modules whose outputs agree: ${listSome(inner)}.`;
  const evidence = [
    ...omissions(comparison),
    ...weightLines(comparison),
    ...(inner.length > 0 ? [covered] : tied.slice(0, 1)),
  ];
  if (verdict === "differ") {
    const sentence = `The checkpoints differ: only one of them has ${count(unpaired, "weight")}. They agree on ${passed}.`;
    const advice = "If that is meant, name them with --allow-skipped-pattern; if they were renamed, use --rename.";
    return { tone: "bad", sentence: scope + sentence, evidence: [...evidence, advice] };
  }
  if (verdict === "undecided" || exitCode === 1) {
    const sentence = tensors.some(({ status, numel }) => status === "passed" && numel !== 0)
      ? `No verdict: the ${comparison.weights ? "checkpoints" : "runs"} agree on ${passed}, but not everything was compared.`
      : "No verdict: nothing was compared.";
    return { tone: exitCode === 1 ? "bad" : "doubt", sentence: scope + sentence, evidence };
  }
  const { weights } = comparison;
  if (weights && summary.skipped === tied.length && !warnings.some(({ code }) => code === "error_jump")) {
    const isSame = weights.close.length === 0 && !tensors.some(({ fits }) => fits);
    const how = comparison.setup.weighsErrors ? "a cast or a quantisation" : "the threshold";
    const sentence = isSame
      ? `The checkpoints agree: ${passed}, bit for bit.`
      : `The checkpoints agree within ${how} on ${passed}.`;
    return { tone: "good", sentence: scope + sentence, evidence };
  }
  const excused = tensors.filter((tensor) => tensor.excused).length;
  if (excused > 0) {
    const sentence = `The runs agree but for rounding on ${passed}, though ${excused} of them are above the threshold.`;
    return { tone: "doubt", sentence: scope + sentence, evidence };
  }
  const suspect = warnings.some(({ code }) => code === "error_jump");
  const skipped = summary.skipped - tied.length - inner.length;
  const but = suspect
    ? ", but the error jumps at one of them"
    : skipped > 0
      ? `, and ${skipped} more were skipped`
      : "";
  return {
    tone: but ? "doubt" : "good",
    sentence: `${scope}The runs agree within the threshold on ${passed}${but}.`,
    evidence,
  };
}

function omissions({ gaps = [], coverage: { filteredOut } }: Comparison): string[] {
  const filtered = filteredOut > 0 ? [`The filter or the step range left out ${count(filteredOut, "tensor")}.`] : [];
  return [...gaps.map(({ message }) => message), ...filtered];
}

/** The warnings that the answer has not given already. */
export function laterWarnings({ warnings, gaps = [] }: Comparison): Warning[] {
  return warnings.filter(({ message }) => !gaps.some((gap) => gap.message === message));
}

function evidenceOf({ kind, errorBefore, errorAfter, noiseFloor, hint }: Diagnosis): string[] {
  const number = (value: number | string | null): string => (value === null ? "not comparable" : formatNumber(value));
  const without =
    kind === "non_finite" || kind === "replica_differs" || kind === "bad_tokens" ? "without those" : "with that undone";
  const after = errorAfter === null ? "" : `, and ${number(errorAfter)} ${without}`;
  const floor = noiseFloor === undefined ? "" : ` (noise floor ${formatNumber(noiseFloor)})`;
  return [
    ...(errorBefore === null && errorAfter === null
      ? []
      : [`Diagnosis: ${kind}. rel_diff is ${number(errorBefore)}${after}${floor}.`]),
    ...(hint ? [hint] : []),
  ];
}

function followers({ tensors }: Comparison): string[] {
  const amount = (divergence: string): number => tensors.filter((tensor) => tensor.divergence === divergence).length;
  return [
    ...(amount("downstream") > 0
      ? [`${count(amount("downstream"), "later failure")} may only follow from an earlier one.`]
      : []),
    ...(amount("separate") > 0
      ? [`${count(amount("separate"), "other failure")} cannot follow from an earlier one.`]
      : []),
  ];
}

export function coverageLines(comparison: Comparison): string[] {
  const { summary, coverage, tensors } = comparison;
  const damaged = tensors.filter(({ status, reason }) => status === "failed" && reason === "unreadable").length;
  const failed = `${summary.failed} failed${damaged > 0 ? ` (${damaged} unreadable, so not compared)` : ""}`;
  const { compared, droppedFromBaseline, droppedFromTarget } = coverage.tokens;
  const dropped =
    droppedFromBaseline + droppedFromTarget > 0
      ? ` (dropped: ${droppedFromBaseline} baseline, ${droppedFromTarget} target)`
      : "";
  const covered = [
    count(coverage.elements, "element"),
    ...(compared > 0 ? [`up to ${count(compared, "token")}${dropped}`] : []),
    `baseline rank ${formatRanges(coverage.baselineRanks)} against target rank ${formatRanges(coverage.targetRanks)}`,
  ];
  const filtered = coverage.filteredOut > 0 ? `; ${coverage.filteredOut} more filtered out` : "";
  return [
    `${count(summary.total, "tensor")}: ${summary.passed} passed, ${failed}, ${summary.skipped} skipped, ${summary.errored} errored${filtered}.`,
    ...(coverage.compared > 0 ? [`Compared: ${covered.join(", ")}.`] : []),
    ...distributionLines(comparison),
    ...inferenceLines(comparison),
  ];
}
