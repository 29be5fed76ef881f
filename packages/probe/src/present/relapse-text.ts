import type { Finding } from "../model/results.ts";

const NAMED_RELAPSES = 3;

/** How a finding went on if it came back, so that separate faults do not read as one long one. */
export function relapseText({ relapses = [], lastStep, recovered, recoveredAt }: Finding): string | undefined {
  const [first] = relapses;
  if (!first) return undefined;
  const steps = relapses.slice(0, NAMED_RELAPSES).map(({ firstStep }) => firstStep);
  const more = relapses.length > steps.length ? ` and later, up to step ${lastStep}` : "";
  const again = `${steps.length > 1 ? "steps" : "step"} ${steps.join(", ")}${more}`;
  const end = recovered ? `last recovered at step ${recoveredAt}` : "is still there at the end";
  return `recovered at step ${first.goodSince}, came back at ${again}, and ${end}`;
}
