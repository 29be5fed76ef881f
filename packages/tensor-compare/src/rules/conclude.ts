import { distinctAscending } from "@diag/stats";
import type { Comparison, Part, Setup } from "../model/comparison.ts";
import type { Diagnosis } from "../model/diagnosis.ts";
import { sumOf } from "../model/number-lists.ts";
import type { MapLine } from "../model/pairing.ts";
import { labeller, type Reason, type TensorResult } from "../model/tensor-result.ts";
import { anyPassed, exitCodeFor, objections } from "./exit-code.ts";
import { areTolerated, gapsIn } from "./gaps.ts";
import { faultyModule, scaleOfScalar, temperatureOf, withRouterHint } from "./locate-fault.ts";
import { DOUBTS } from "./table.ts";
import { withInnerTensorsCovered } from "./weigh/inner-tensors.ts";
import { type Findings, weighErrors } from "./weigh/weigh-errors.ts";

// A wrong value upstream can cause these. It cannot damage a file or change a shape or an annotation.
const SPREADING: readonly (Reason | undefined)[] = [
  "threshold",
  "integers_differ",
  "non_finite",
  "replica_differs",
  "values_differ",
  "error_leaps",
  "distribution_differs",
];

/** Draws the conclusions from tensors in execution order. `findings` are about the suspects among them. */
export function conclude(setup: Setup, results: readonly TensorResult[], findings: Findings, part?: Part): Comparison {
  const weighed = weighErrors(setup, results, findings, !part);
  const tensors = markDivergence(
    part || setup.config.asSglang ? weighed.tensors : withInnerTensorsCovered(weighed.tensors),
  );
  const first = tensors.findIndex(({ status }) => status === "failed");
  const moreEvidence = [...findings].filter(([index]) => index !== first);
  const map = mapOf(tensors);
  const amount = (status: TensorResult["status"]): number =>
    tensors.filter((tensor) => tensor.status === status).length;
  const run = { setup, tensors, isWhole: !part, label: labeller(tensors) };
  const warnings = DOUBTS.flatMap((doubt) => doubt(run));
  const gaps = gapsIn(setup, tensors, warnings);
  const verdict = verdictOn(tensors, setup, gaps.length > 0);
  const exitCode = verdict === "undecided" && !areTolerated(setup, gaps) ? 1 : exitCodeFor(tensors, setup.config);
  return {
    schema: { name: "diag.tensor.comparison", version: 1 },
    // Whether anything passed is for the whole to say; a part may be empty.
    exitCode: part ? (objections(tensors, setup.config).length > 0 ? 1 : 0) : exitCode,
    verdict,
    gaps,
    summary: {
      total: tensors.length,
      passed: amount("passed"),
      failed: amount("failed"),
      skipped: amount("skipped"),
      errored: amount("errored"),
    },
    firstDivergent: firstDivergent(tensors, first, setup.config.diagnose ? weighed.diagnosis : undefined),
    warnings,
    coverage: coverageOf(tensors, setup),
    ...(setup.areCheckpoints && { weights: weightsOf(tensors) }),
    ...(map.length > 0 && { map }),
    setup,
    ...(part && { part: { ...part, evidence: findings.get(first), ...(moreEvidence.length > 0 && { moreEvidence }) } }),
    tensors,
  };
}

function verdictOn(tensors: readonly TensorResult[], { config }: Setup, hasGaps: boolean): Comparison["verdict"] {
  if (tensors.some(({ status }) => status === "failed")) return "differ";
  // Where nothing pairs up, the two may well be one model under other names.
  if (!anyPassed(tensors)) return "undecided";
  // The weights that seem to be missing may lie in a file that could not be read.
  const isAllRead = tensors.every(({ reason }) => reason !== "unreadable");
  if (isAllRead && objections(tensors, config).some(({ required }) => required)) return "differ";
  return hasGaps ? "undecided" : "agree";
}

function markDivergence(tensors: readonly TensorResult[]): TensorResult[] {
  let [anyFailed, valuesDiverged] = [false, false];
  return tensors.map((tensor) => {
    if (tensor.status !== "failed") return tensor;
    const follows = valuesDiverged && SPREADING.includes(tensor.reason);
    const divergence = !anyFailed ? "first" : follows ? "downstream" : "separate";
    anyFailed = true;
    valuesDiverged ||= SPREADING.includes(tensor.reason);
    return { ...tensor, divergence };
  });
}

function firstDivergent(
  tensors: readonly TensorResult[],
  index: number,
  found: Diagnosis | undefined,
): Comparison["firstDivergent"] {
  const tensor = tensors[index];
  if (!tensor) return null;
  const diagnosis =
    (found?.kind === "unexplained" ? (scaleOfScalar(tensors, index) ?? temperatureOf(tensor)) : undefined) ??
    (found && withRouterHint(found, tensors, index)) ??
    null;
  const module = found?.kind === "drift" || found?.kind === "near_tie" ? undefined : faultyModule(tensors, index);
  return { name: tensor.name, tags: tensor.tags, index, diagnosis, ...(module !== undefined && { module }) };
}

function weightsOf(tensors: readonly TensorResult[]): NonNullable<Comparison["weights"]> {
  const label = labeller(tensors);
  const named = (holds: (tensor: TensorResult) => boolean): string[] => tensors.filter(holds).map(label);
  const passed = ({ status, numel }: TensorResult): boolean => status === "passed" && numel !== undefined;
  const isIdentical = ({ maxAbsDiff, baseline, target }: TensorResult): boolean =>
    maxAbsDiff === 0 && baseline?.dtype === target?.dtype;
  return {
    identical: tensors.filter((tensor) => passed(tensor) && isIdentical(tensor)).length,
    close: named((tensor) => passed(tensor) && !isIdentical(tensor)),
    changed: named(
      ({ status, reason }) => status === "failed" && reason !== "unreadable" && reason !== "values_differ",
    ),
    missing: named(({ reason, tiedTo }) => reason === "only_in_baseline" && tiedTo === undefined),
    extra: named(({ reason, tiedTo }) => reason === "only_in_target" && tiedTo === undefined),
  };
}

/** With the names that were left apart although both runs have them, so that the map gives the same pairs again. */
function mapOf(tensors: readonly TensorResult[]): MapLine[] {
  const namesWith = (reason: Reason): string[] =>
    tensors.filter((tensor) => tensor.reason === reason).map(({ name }) => name);
  const lone = new Set(namesWith("only_in_target"));
  const lines = tensors.flatMap(({ name, pairing, reason }): MapLine[] => {
    if (!pairing)
      return reason === "not_alike" || (reason === "only_in_baseline" && lone.has(name))
        ? [{ baseline: name, target: null }]
        : [];
    const { by, ...line } = pairing;
    return reason === "not_alike" ? [] : [{ ...line, ...(by === "order" && { unsure: true }) }];
  });
  return tensors.some(({ pairing }) => pairing)
    ? [...new Map(lines.map((line) => [JSON.stringify(line), line])).values()]
    : [];
}

function coverageOf(tensors: readonly TensorResult[], { filteredOut }: Setup): Comparison["coverage"] {
  const compared = tensors.filter(({ numel, target }) => numel !== undefined || target?.value !== undefined);
  const most = (of: (tensor: TensorResult) => number | undefined): number =>
    tensors.reduce((max, tensor) => Math.max(max, of(tensor) ?? 0), 0);
  return {
    compared: compared.length,
    elements: sumOf(compared.map(({ numel = 0 }) => numel)),
    onlyInBaseline: tensors.filter(({ reason }) => reason === "only_in_baseline").length,
    onlyInTarget: tensors.filter(({ reason }) => reason === "only_in_target").length,
    filteredOut,
    baselineRanks: distinctAscending(compared.flatMap(({ baseline }) => baseline?.ranks ?? [])),
    targetRanks: distinctAscending(compared.flatMap(({ target }) => target?.ranks ?? [])),
    tokens: {
      compared: most(({ tokens }) => tokens),
      droppedFromBaseline: most(({ baseline }) => baseline?.droppedTokens),
      droppedFromTarget: most(({ target }) => target?.droppedTokens),
    },
  };
}
