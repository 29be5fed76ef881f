import type { Warning } from "@diag/calls";
import { groupBy } from "@diag/stats";
import { shellWords } from "@diag/terminal";
import { SIDES } from "../../model/pair.ts";
import type { TensorResult } from "../../model/tensor-result.ts";
import type { FinishedRun } from "../rule.ts";
import { warnAbout } from "../rule.ts";

export function inferredDims(run: FinishedRun): Warning[] {
  return [
    ...warnAbout(
      run,
      "dims_ambiguous",
      ({ inferred }) => inferred?.fit === "several",
      (amount, names) => `Several layouts fit ${amount} alike, and the best was used: ${names}. Declare their dims.`,
    ),
    ...warnAbout(
      run,
      "dims_unconfirmed",
      ({ inferred }) => inferred?.fit === "shapes",
      (amount, names) => `No layout makes ${amount} agree, so the closest that fits the shapes was used: ${names}.`,
    ),
    ...inferredOverrides(run.tensors),
  ];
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
