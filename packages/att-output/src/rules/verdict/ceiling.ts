import { ratio } from "../../analyse/statistics.ts";
import { percent, whole } from "../../model/number-text.ts";
import type { Cause, Verdict } from "../../model/report.ts";
import type { Answer, Evidence } from "../rule.ts";
import { isStreaming, shareOfBandwidth } from "./memory-finding.ts";

/** A pipe that is this busy sets the pace, whatever the waves wait for in between. */
export const SATURATED = 0.8;

const PIPES = ["matrix", "vector", "memory", "scalar", "hbm"] as const;

// The cure for these causes takes work off a pipe, so that pipe sets no floor for them.
const RELIEVES: Readonly<Partial<Record<Cause, readonly string[]>>> = {
  matrix: ["matrix"],
  issue: ["vector", "scalar"],
};

/** However well stalls are hidden, the kernel takes as long as its busiest pipe has work. */
export function withCeilings({ bound }: Answer, evidence: Evidence): Pick<Verdict, "ceiling" | "causes"> {
  const { shape, causes } = evidence;
  const { traced } = shape;
  // Caches can serve more than HBM does, so traffic sets a floor only for a kernel that streams.
  const streams = bound === "memory" && isStreaming(evidence);
  const pipes = { ...shape.pipes, hbm: streams ? Math.min(shareOfBandwidth(evidence), 1) : 0 };
  const pipe = PIPES.reduce((busiest, next) => (pipes[next] > pipes[busiest] ? next : busiest));
  const busy = pipes[pipe];
  const floorCycles = Math.round(busy * (traced.span ?? 0));
  const isNearLimit = busy >= SATURATED || streams;
  const floor = `the ${pipe} pipe has work for ${whole(floorCycles)} of ${whole(traced.span ?? 0)} cycles`;
  // Traffic is an estimate, and earns only a round figure.
  const roughGain = percent(Math.max(Math.ceil(10 * (1 - busy)), 1), 10);
  const gain =
    pipe === "hbm"
      ? `if all lanes are active and caches serve little, ending every stall saves at most about ${roughGain}, and only moving fewer bytes can gain much`
      : `${floor}, so ending every stall saves at most ${percent(1 - busy)}`;
  const sentence = `${isNearLimit ? "Near its limit" : "Ceiling"}: ${gain}.`;
  const residentCycles = ratio(traced.lifetime.mean * traced.lifetime.count, traced.wavesPerSimd);
  return {
    ceiling: { pipe, floorCycles, isNearLimit, sentence },
    causes: causes.map((entry) => {
      const floors = PIPES.filter((name) => !RELIEVES[entry.cause]?.includes(name)).map((name) => pipes[name]);
      return { ...entry, maxSaving: Math.min(1 - Math.max(...floors), ratio(entry.amount, residentCycles)) };
    }),
  };
}
