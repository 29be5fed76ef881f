import type { Warning } from "@diag/calls";
import { count, listSome } from "@diag/terminal";
import type { Setup } from "../model/comparison.ts";
import { compilePattern } from "../model/options/python-regex.ts";
import { SIDES } from "../model/pair.ts";
import { isAccountedFor, labeller, type TensorResult } from "../model/tensor-result.ts";

/** The warnings that say that a part of the input went unchecked. */
const UNCHECKED = [
  "files_ignored",
  "ranks_missing",
  "tokens_dropped",
  "steps_dropped",
  "noise_too_large",
  "vocabulary_differs",
];

/**
 * Whether the gaps are those that SGLang's comparator exits 0 on, and that its users' scripts thus expect: tensors
 * that only one folder of dumps has, and what a token aligner leaves over. Called as that is, it is any gap.
 */
export function areTolerated({ config, baseline, target }: Setup, gaps: readonly Warning[]): boolean {
  const areDumps = [baseline, target].every(({ layout }) => layout === "dumper" || layout === "forward_hook");
  const isTolerated = ({ code }: Warning): boolean =>
    /^only_in_|^not_alike$|^vocabulary_differs$/.test(code)
      ? areDumps
      : code.endsWith("_dropped") && config.tokenAligner !== undefined;
  return config.asSglang === true || gaps.every(isTolerated);
}

/** What the runs hold that was not compared, and that the options did not leave out. Any gap forbids an all-clear. */
export function gapsIn({ config }: Setup, tensors: readonly TensorResult[], warnings: readonly Warning[]): Warning[] {
  const label = labeller(tensors);
  const maySkip = config.allowSkipped === undefined ? undefined : compilePattern(config.allowSkipped, "allowed skips");
  const left = tensors.filter(
    (tensor) =>
      tensor.status === "errored" ||
      (tensor.status === "skipped" && !isAccountedFor(tensor) && !maySkip?.whole.test(tensor.name)),
  );
  const lone = SIDES.flatMap((side) => {
    const own = left.filter(({ reason }) => reason === `only_in_${side}`);
    const message = `${count(own.length, "tensor")} only in the ${side}: ${listSome(own.map(label))}.`;
    return own.length > 0 ? [{ code: `only_in_${side}`, message }] : [];
  });
  const unlike = left.filter(({ reason }) => reason === "not_alike").map(label);
  const message = `${count(unlike.length, "tensor")} left out, since the runs hold different things there: ${listSome(unlike)}.`;
  if (unlike.length > 0) lone.push({ code: "not_alike", message });
  const [first, ...others] = left.filter(({ reason }) => !reason?.startsWith("only_in_") && reason !== "not_alike");
  const unusable = first && {
    code: "not_compared",
    message: `${count(others.length + 1, "tensor")} could not be compared, first ${label(first)}: ${first.message}.`,
  };
  return [...(unusable ? [unusable] : []), ...lone, ...warnings.filter(({ code }) => UNCHECKED.includes(code))];
}
