// Where the user has set no limit, the threshold is only the first word: what explains an error has the last.
import { at } from "@diag/stats";
import { MOST_NOISE, NoiseHistory } from "../../analyse/faults/noise-floor.ts";
import type { Setup } from "../../model/comparison.ts";
import type { Diagnosis, Evidence } from "../../model/diagnosis.ts";
import { formatNumber } from "../../model/format-number.ts";
import { templateOf } from "../../model/names.ts";
import type { TensorResult } from "../../model/tensor-result.ts";
import { unexplained } from "../investigate.ts";
import { leapsIn } from "../warnings/error-jump.ts";
import { type Excuse, findExcuses, INSIDE_EXPERTS } from "./smooth-error.ts";
import { withoutUnlikePairs } from "./unlike-pairs.ts";

// A part cannot know which of its tensors the whole will blame, so it investigates this many of each sort.
const SUSPECTS_OF_A_PART = 6;

// A leap of this many roundings is within what kernels do, and counts only if one of these kinds undoes it.
const FAINT_ROUNDINGS = 10;
const FITTED: readonly (Diagnosis["kind"] | undefined)[] = ["scale", "channel_offset", "channel_scale", "token_scale"];

/** What was found out about some tensors, by their index. */
export type Findings = ReadonlyMap<number, Evidence>;

function isWeighed({ weighsErrors, ordered, areCheckpoints }: Setup): boolean {
  return weighsErrors === true && ordered && !areCheckpoints;
}

/** The tensors that may turn out to be the first divergence. */
export function suspectsAmong(setup: Setup, results: readonly TensorResult[], isWhole: boolean): number[] {
  const tensors = isWhole ? withoutUnlikePairs(results) : results;
  const failures = [...tensors.keys()].filter((index) => tensors[index]?.status === "failed");
  if (!setup.weighsErrors) return failures.slice(0, 1);
  const [leaps = [], faint = []] = [undefined, FAINT_ROUNDINGS].map((roundings) =>
    isWeighed(setup) ? leapsIn(tensors, roundings).map(({ index }) => index) : [],
  );
  if (!isWhole)
    return [
      ...failures.slice(0, SUSPECTS_OF_A_PART),
      ...leaps.slice(0, SUSPECTS_OF_A_PART),
      ...faint.slice(0, SUSPECTS_OF_A_PART),
    ];
  return [isWeighed(setup) ? findExcuses(tensors).fault : failures[0], leaps[0], faint[0]].filter(
    (index) => index !== undefined,
  );
}

/** The results with their last word, and the diagnosis of the first that still fails. */
export function weighErrors(
  setup: Setup,
  results: readonly TensorResult[],
  findings: Findings,
  isWhole: boolean,
): { tensors: TensorResult[]; diagnosis: Diagnosis | undefined } {
  const tensors = isWhole ? withoutUnlikePairs(results) : [...results];
  const diagnose = (index: number): Diagnosis | undefined => {
    const [tensor, evidence, history] = [tensors[index], findings.get(index), new NoiseHistory()];
    for (const earlier of tensors.slice(0, Math.max(0, index))) history.record(earlier);
    return tensor && (evidence ? history.choose(evidence, tensor) : unexplained(tensor));
  };
  const firstFailure = (): number => tensors.findIndex(({ status }) => status === "failed");
  if (!isWhole || !isWeighed(setup)) return { tensors, diagnosis: diagnose(firstFailure()) };

  const { excuses, fault } = findExcuses(tensors);
  const [faint] = leapsIn(tensors, FAINT_ROUNDINGS);
  const leap = faint && FITTED.includes(diagnose(faint.index)?.kind) ? faint : leapsIn(tensors)[0];
  const onset = leap && diagnose(leap.index);
  if (leap && onset && findings.has(leap.index)) {
    const tensor = at(tensors, leap.index);
    const isRounding =
      (onset.kind === "unexplained" &&
        (findings.get(leap.index)?.looksLikeRounding || hasTrained(tensors, leap.index))) ||
      areFlipped(onset, tensors.slice(0, leap.index));
    const drifts = fault === undefined && [...excuses.values()].includes("drift");
    // A fault that every layer has may be faint in the first, where the residual is still small.
    const recurs =
      fault !== undefined &&
      templateOf(at(tensors, fault).name) === templateOf(tensor.name) &&
      at(tensors, fault).name !== tensor.name &&
      diagnose(fault)?.kind === "unexplained";
    if (!isRounding || drifts || recurs) {
      const message = `its rel_diff leaps to ${formatNumber(Number(tensor.relDiff))} from at most ${formatNumber(leap.before)}, more than the dtypes explain`;
      tensors[leap.index] = { ...tensor, status: "failed", reason: "error_leaps", message };
      const description = `${message}; it looks like coarser rounding, and grows smoothly past the threshold`;
      const hint =
        "Usual causes: quantised or slightly changed weights, or a kernel of lower precision. No later tensor shows a fault.";
      return {
        tensors,
        diagnosis: isRounding && !recurs ? { ...unexplained(tensor), kind: "drift", description, hint } : onset,
      };
    }
  }
  // Behind so much error a fault could hide, so it earns no all-clear.
  const excessive = [...excuses.keys()].find(
    (index) =>
      !tensors[index]?.nearTies &&
      !INSIDE_EXPERTS.test(at(tensors, index).name) &&
      excuses.get(index) !== "vanishing" &&
      Number(tensors[index]?.relDiff) > MOST_EXCUSED[excuses.get(index) ?? "drift"],
  );
  for (const [index, excused] of excuses) {
    if (fault !== undefined || excessive === undefined || index < excessive)
      tensors[index] = { ...at(tensors, index), status: "passed", excused };
  }
  if (fault !== undefined || excessive === undefined) return { tensors, diagnosis: diagnose(firstFailure()) };
  const kind = excuses.get(excessive) === "near_tie" ? "near_tie" : "drift";
  const cause = kind === "near_tie" ? "routers flipped near ties, and the error of those tokens" : "the error";
  const description = `${cause} has grown too large to rule out a fault, though it leaps nowhere`;
  const hint = "Run both sides in float32, or with fewer layers, to tell.";
  return { tensors, diagnosis: { ...unexplained(at(tensors, excessive)), kind, description, hint } };
}

// A flipped token is wholly different, so a few of them weigh more than any drift.
const MOST_EXCUSED: Readonly<Record<Excuse, number>> = {
  drift: MOST_NOISE / 2,
  near_tie: 4 * MOST_NOISE,
  vanishing: Infinity,
};

function areFlipped(diagnosis: Diagnosis, earlier: readonly TensorResult[]): boolean {
  const flipped = new Set(earlier.flatMap(({ nearTies }) => nearTies?.tokens ?? []));
  return diagnosis.kind === "bad_tokens" && diagnosis.tokens.every((token) => flipped.has(token));
}

/** Gradients cancel, and an optimizer divides by them, so from there on rounding error may leap. */
function hasTrained(tensors: readonly TensorResult[], index: number): boolean {
  return tensors.slice(0, index + 1).some(({ name }) => name.startsWith("grad__"));
}
