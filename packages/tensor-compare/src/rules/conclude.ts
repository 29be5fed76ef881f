import { distinctAscending } from "@diag/stats";
import { NoiseHistory } from "../analyse/faults/noise-floor.ts";
import type { Comparison, Part, Setup } from "../model/comparison.ts";
import type { Evidence } from "../model/diagnosis.ts";
import { sumOf } from "../model/number-lists.ts";
import { labeller, type Reason, type TensorResult } from "../model/tensor-result.ts";
import { anyPassed, exitCodeFor, objections } from "./exit-code.ts";
import { areTolerated, gapsIn } from "./gaps.ts";
import { DOUBTS } from "./table.ts";

// A wrong value upstream can cause these. It cannot damage a file or change a shape or an annotation.
const SPREADING: readonly (Reason | undefined)[] = [
  "threshold",
  "integers_differ",
  "non_finite",
  "replica_differs",
  "values_differ",
];

/** Draws the conclusions from tensors in execution order. `evidence` is about the first that failed. */
export function conclude(
  setup: Setup,
  results: readonly TensorResult[],
  evidence: Evidence | undefined,
  part?: Part,
): Comparison {
  const tensors = markDivergence(results);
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
    firstDivergent: firstDivergent(tensors, evidence),
    warnings,
    coverage: coverageOf(tensors, setup),
    setup,
    ...(part && { part: { ...part, evidence } }),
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
  evidence: Evidence | undefined,
): Comparison["firstDivergent"] {
  const history = new NoiseHistory();
  for (const [index, tensor] of tensors.entries()) {
    if (tensor.status === "failed") {
      return {
        name: tensor.name,
        tags: tensor.tags,
        index,
        diagnosis: evidence ? history.choose(evidence, tensor) : null,
      };
    }
    history.record(tensor);
  }
  return null;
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
