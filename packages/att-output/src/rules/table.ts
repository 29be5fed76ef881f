import { earlyExit } from "./capture/early-exit.ts";
import { coarseLines, noSourceLines } from "./capture/line-information.ts";
import { noInstructions } from "./capture/no-instructions.ts";
import { noSamples } from "./capture/no-samples.ts";
import { noWaves } from "./capture/no-waves.ts";
import { truncated } from "./capture/truncated.ts";
import { unmatched } from "./capture/unmatched.ts";
import { decodersDiffer } from "./diff/decoders-differ.ts";
import { kernelsDiffer } from "./diff/kernels-differ.ts";
import { launchesDiffer } from "./diff/launches-differ.ts";
import { targetsDiffer } from "./diff/targets-differ.ts";
import type { CaptureRule, ComparisonRule, VerdictRule } from "./rule.ts";
import { leadingCause } from "./verdict/leading-cause.ts";
import { onlyTotals } from "./verdict/only-totals.ts";
import { saturatedPipe } from "./verdict/saturated-pipe.ts";
import { tooLittleEvidence } from "./verdict/too-little-evidence.ts";

interface Rules {
  /** Each may add a warning to a run. */
  readonly capture: readonly CaptureRule[];
  /** The first that answers gives a run's verdict. */
  readonly verdict: readonly VerdictRule[];
  /** Each may add a warning to a diff. */
  readonly comparison: readonly ComparisonRule[];
}

export const RULES: Rules = {
  capture: [noWaves, noInstructions, noSamples, truncated, unmatched, earlyExit, noSourceLines, coarseLines],
  verdict: [onlyTotals, tooLittleEvidence, saturatedPipe, leadingCause],
  comparison: [targetsDiffer, decodersDiffer, kernelsDiffer, launchesDiffer],
};
