import { count } from "@diag/terminal";
import { sumOf } from "../../analyse/statistics.ts";
import { percent } from "../../model/number-text.ts";
import { ENOUGH_SAMPLES } from "../../model/sampling.ts";
import { type Answer, type Evidence, MAX_MISSING_SHARE } from "../rule.ts";

// Below these, one wave's luck with the caches decides the picture.
const ENOUGH = { waves: 4, instructions: 200, samples: ENOUGH_SAMPLES };

/**
 * `undecided`: there are under 4 waves, 200 instructions or 200 samples; over 20% is unmatched or cut; most files are
 * damaged; or the waves had no work.
 */
export function tooLittleEvidence(evidence: Evidence): Answer | undefined {
  const doubt = reasonToHoldBack(evidence) ?? (evidence.causes.length === 0 ? "no cycles were exposed" : undefined);
  return doubt === undefined ? undefined : { bound: "undecided", sentence: `No verdict: ${doubt}.`, advice: [] };
}

function reasonToHoldBack({
  totals,
  warnings,
  rankedBy,
  cost,
  instructions: listed,
  withoutCode,
  filesRead,
  cutShare,
}: Evidence): string | undefined {
  if (rankedBy === "samples") {
    const unknown = sumOf(listed, ({ isa, samples }) => (isa === "" ? samples : 0));
    if (unknown > MAX_MISSING_SHARE * cost.samples)
      return `${percent(unknown, cost.samples)} of the samples have no instruction`;
    return cost.samples < ENOUGH.samples ? `${count(cost.samples, "sample")} are too few to judge by` : undefined;
  }
  const { waves, instructions } = totals;
  const amountOf = (wanted: string): number => warnings.filter(({ code }) => code === wanted).length;
  if (amountOf("damaged_file") > filesRead) return "most of the capture is damaged";
  if (waves === 0) return "no wave had its instructions traced";
  if (withoutCode.hits > MAX_MISSING_SHARE * instructions) {
    return `${percent(withoutCode.hits, instructions)} of the instructions are unmatched to code`;
  }
  if (withoutCode.exposedShare > MAX_MISSING_SHARE) {
    return `${percent(withoutCode.exposedShare)} of the exposed cycles are in instructions that are unmatched to code`;
  }
  if (cutShare > MAX_MISSING_SHARE) return `the trace ends before ${percent(cutShare)} of its waves do`;
  if (amountOf("early_exit") > 0) return "the traced waves left the kernel before its real work";
  if (waves >= ENOUGH.waves && instructions >= ENOUGH.instructions) return undefined;
  return `the capture is too thin, with ${count(waves, "wave")} and ${count(instructions, "instruction")}`;
}
