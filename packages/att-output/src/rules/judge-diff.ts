import type { Warning } from "@diag/calls";
import { count } from "@diag/terminal";
import { fitsInBits } from "../analyse/diff/common-subsequence.ts";
import { compareRuns } from "../analyse/diff/compare-runs.ts";
import type { Diff } from "../model/diff.ts";
import type { AnalysedRun, RunReport } from "../model/report.ts";
import { listChanges } from "./diff/kernel-changes.ts";
import { nextSteps } from "./diff/next-step.ts";
import { compareSpans } from "./diff/span.ts";
import { compareWork } from "./diff/work.ts";
import { RULES } from "./table.ts";

export function judgeDiff(
  baseline: AnalysedRun,
  candidate: AnalysedRun,
  failAbovePercent: number | undefined,
): Omit<Diff, "schema"> {
  const { grew, shrank, instructions, runs, ...overall } = compareRuns(baseline, candidate);
  const judgement = compareSpans(runs, failAbovePercent);
  const mismatches = RULES.comparison.flatMap((rule) => {
    const message = rule.check(runs);
    return message === undefined ? [] : [{ code: rule.code, message }];
  });
  if (!fitsInBits(baseline.listing.length, candidate.listing.length) && overall.code.changed) {
    const message =
      "The listings are too long to be sure of their alignment, so instructions may be paired by text alone.";
    mismatches.push({ code: "rough_alignment", message });
  }
  return {
    ...judgement,
    sentence: `${judgement.sentence} ${describeCode(overall.code)}`,
    advice: nextSteps({ ...judgement, code: overall.code, runs }),
    metric: "span",
    ...overall,
    work: compareWork(runs),
    changes: listChanges(runs),
    warnings: [...mismatches, ...labelled("Baseline", runs[0]), ...labelled("Candidate", runs[1])],
    ...{ grew, shrank, instructions, runs },
  };
}

function describeCode({ changed, added, removed, moved }: Diff["code"]): string {
  if (changed === null) return "The code could not be compared.";
  if (!changed) return "The code is the same.";
  return `The code differs: ${count(added, "instruction")} added, ${removed} removed, ${moved} moved.`;
}

function labelled(side: string, { warnings }: RunReport): Warning[] {
  return warnings.map(({ code, message }) => ({ code, message: `${side}: ${message}` }));
}
