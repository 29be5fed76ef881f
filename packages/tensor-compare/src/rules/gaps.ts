import type { Warning } from "@diag/calls";
import { count, listSome } from "@diag/terminal";
import type { Setup } from "../model/comparison.ts";
import { compilePattern } from "../model/options/python-regex.ts";
import { SIDES } from "../model/pair.ts";
import { labeller, type TensorResult } from "../model/tensor-result.ts";

/** The warnings that say that a part of the input went unchecked. */
const UNCHECKED = ["files_ignored", "ranks_missing", "tokens_dropped", "steps_dropped", "noise_too_large"];

/** What the runs hold that was not compared, and that the options did not leave out. Any gap forbids an all-clear. */
export function gapsIn({ config }: Setup, tensors: readonly TensorResult[], warnings: readonly Warning[]): Warning[] {
  const label = labeller(tensors);
  const maySkip = config.allowSkipped === undefined ? undefined : compilePattern(config.allowSkipped, "allowed skips");
  const left = tensors.filter(
    ({ name, status, tiedTo }) =>
      status === "errored" || (status === "skipped" && tiedTo === undefined && !maySkip?.whole.test(name)),
  );
  const lone = SIDES.flatMap((side) => {
    const own = left.filter(({ reason }) => reason === `only_in_${side}`);
    const message = `${count(own.length, "tensor")} only in the ${side}: ${listSome(own.map(label))}.`;
    return own.length > 0 ? [{ code: `only_in_${side}`, message }] : [];
  });
  const [first, ...others] = left.filter(({ reason }) => !reason?.startsWith("only_in_"));
  const unusable = first && {
    code: "not_compared",
    message: `${count(others.length + 1, "tensor")} could not be compared, first ${label(first)}: ${first.message}.`,
  };
  return [...(unusable ? [unusable] : []), ...lone, ...warnings.filter(({ code }) => UNCHECKED.includes(code))];
}
