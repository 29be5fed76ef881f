import type { Cause, Verdict } from "../../model/report.ts";
import type { Evidence } from "../rule.ts";

type Bound = Exclude<Verdict["bound"], "mixed" | "undecided">;

// With fewer waves on a SIMD, more of them is the first cure for latency.
const FEW_WAVES = 3;

const ADVICE: Readonly<Record<Bound, string>> = {
  memory:
    "Issue the loads earlier and wait for them later (prefetch, double-buffer), or make them wider and coalesced.",
  lds: "Read LDS ahead of its use, with wider accesses, and pad or swizzle the layout against bank conflicts.",
  barrier: "Even out the work before the barriers, use fewer of them, or run more workgroups on each CU.",
  issue: "Run fewer instructions: hoist address arithmetic out of the loops, and use packed or matrix instructions.",
  matrix:
    "The matrix pipe sets the pace: use a larger or lower-precision matrix instruction, or independent accumulators.",
};

export function isBound(cause: Cause): cause is Bound {
  return Object.hasOwn(ADVICE, cause);
}

export function adviceFor(bounds: readonly Bound[], { shape, rankedBy }: Evidence): string[] {
  const advice = bounds.map((bound) => ADVICE[bound]);
  const { wavesPerSimd } = shape.traced;
  if (rankedBy === "samples" || wavesPerSimd >= FEW_WAVES || bounds.includes("matrix")) return advice;
  const cure = "Use fewer registers and less LDS, or a larger grid, so that more fit.";
  return [...advice, `A SIMD holds only ${wavesPerSimd.toFixed(1)} waves to hide stalls behind. ${cure}`];
}
