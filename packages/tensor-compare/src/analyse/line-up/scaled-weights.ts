// A float8 or int8 checkpoint keeps a scale beside each weight: one for all, one per row, or one per block.
// Under both of its usual names, the weight is the stored number times the scale.
import { groupBy } from "@diag/stats";
import { isSaved, timesScale } from "@diag/tensor-files";
import type { Entry, Run } from "../../model/run.ts";
import { loadSide } from "../align/load-side.ts";

const SCALE = /(?<=weight)_scale(_inv)?$/;

/** The run with each such weight as what it stands for, and without its scale. */
export function withScalesApplied(run: Run): Run {
  if (!run.entries.some(({ name }) => SCALE.test(name))) return run;
  const byName = groupBy(run.entries, ({ name }) => name);
  const replaced = new Map<Entry, Entry[]>();
  for (const scale of run.entries.filter(({ name }) => SCALE.test(name))) {
    const [weight, twin] = byName.get(scale.name.replace(SCALE, "")) ?? [];
    if (!weight || twin) continue;
    const [codes, factors] = loadSide([weight, scale], undefined).files.map(({ value }) => value);
    const value = isSaved(codes, "tensor") && isSaved(factors, "tensor") && timesScale(codes, factors);
    if (!value) continue;
    const load: Entry["load"] = () => {
      // Marks both files as in use.
      scale.load();
      return { ...weight.load(), value };
    };
    replaced.set(weight, [{ ...weight, load }]).set(scale, []);
  }
  return { ...run, entries: run.entries.flatMap((entry) => replaced.get(entry) ?? entry) };
}
