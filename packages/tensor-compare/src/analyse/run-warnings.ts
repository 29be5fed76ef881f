import type { Warning } from "@diag/calls";
import { groupBy } from "@diag/stats";
import { count, listSome, shellWords } from "@diag/terminal";
import type { Setup } from "../model/comparison.ts";
import { formatNumber } from "../model/format-number.ts";
import { SIDES } from "../model/pair.ts";
import { labeller, type TensorResult } from "../model/tensor-result.ts";
import { NoiseHistory } from "./noise-floor.ts";

type Label = ReturnType<typeof labeller>;

/** The doubts about a run, one warning per kind. A part of a run has too few neighbours to judge a jump by. */
export function runWarnings(setup: Setup, tensors: readonly TensorResult[], isWhole: boolean): Warning[] {
  const label = labeller(tensors);
  const about = (
    code: string,
    matches: (tensor: TensorResult) => boolean,
    say: (amount: string, names: string) => string,
  ): Warning[] => {
    const found = tensors.filter(matches);
    return found.length === 0
      ? []
      : [{ code, message: say(count(found.length, "tensor"), listSome(found.map(label))) }];
  };
  const notes = tensors.flatMap((tensor) => (tensor.warnings ?? []).map((warning) => ({ tensor, ...warning })));
  const guessedOrder = !setup.ordered && tensors.filter(({ status }) => status === "failed").length > 1;
  const notJoinedAdvice = setup.config.inferDims
    ? "No layout fits; give --override-dims."
    : "Try --infer-dims or --override-dims.";
  return [
    ...(isWhole ? errorJump(tensors, label) : []),
    ...setup.warnings,
    ...about(
      "ranks_not_joined",
      ({ reason }) => reason === "ranks_not_joined",
      (amount, names) => `${amount} not compared, since their ranks could not be joined: ${names}. ${notJoinedAdvice}`,
    ),
    ...SIDES.flatMap((side) =>
      about(
        `only_in_${side}`,
        ({ reason }) => reason === `only_in_${side}`,
        (amount, names) => `${amount} only in the ${side}: ${names}.`,
      ),
    ),
    ...[...groupBy(notes, ({ code }) => code)].map(([code, [first, ...others]]) => ({
      code,
      message: `${label(first.tensor)}: ${first.message}.${others.length > 0 ? ` The like holds for ${others.length} more.` : ""}`,
    })),
    ...about(
      "dims_ambiguous",
      ({ inferred }) => inferred?.fit === "several",
      (amount, names) => `Several layouts fit ${amount} alike, and the best was used: ${names}. Declare their dims.`,
    ),
    ...about(
      "dims_unconfirmed",
      ({ inferred }) => inferred?.fit === "shapes",
      (amount, names) => `No layout makes ${amount} agree, so the closest that fits the shapes was used: ${names}.`,
    ),
    ...inferredOverrides(tensors),
    ...(guessedOrder
      ? [
          {
            code: "order_unknown",
            message:
              "These files don't record execution order, so the first divergent tensor is a guess from the names.",
          },
        ]
      : []),
  ];
}

/** The first leap in error among the tensors that pass before any fails. */
function errorJump(tensors: readonly TensorResult[], label: Label): Warning[] {
  const history = new NoiseHistory();
  for (const tensor of tensors) {
    if (tensor.withinThreshold === false || tensor.failingTokens) break;
    const before = history.jumpedFrom(tensor);
    if (before !== undefined) {
      const found = Number(tensor.relDiff);
      const leap = `${label(tensor)} passes, but its rel_diff jumps to ${formatNumber(found)} from at most ${formatNumber(before)} before it`;
      return [
        {
          code: "error_jump",
          message: `${leap}, more than rounding explains. To diagnose it, add --diff-threshold ${(found / 2).toExponential(0)}.`,
        },
      ];
    }
    history.record(tensor);
  }
  return [];
}

/** The flags that make what was inferred permanent. Where namesakes disagree, the surest one speaks. */
function inferredOverrides(tensors: readonly TensorResult[]): Warning[] {
  const flags = SIDES.flatMap((side) => {
    const inferred = tensors.filter((tensor) => tensor.inferred?.[side] !== undefined);
    return [...groupBy(inferred, ({ name }) => name)].map(([name, group]) => {
      const surest = group.find((tensor) => tensor.inferred?.fit === "values") ?? group[0];
      // The first colon ends the pattern, so one inside the name is spelled by its code.
      const pattern = name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll(":", "\\x3a");
      return shellWords([`--override-${side}-dims`, `^${pattern}$:${surest.inferred?.[side]}`]);
    });
  });
  return flags.length === 0
    ? []
    : [{ code: "dims_inferred", message: `To make the inferred dims permanent, pass: ${flags.join(" ")}` }];
}
