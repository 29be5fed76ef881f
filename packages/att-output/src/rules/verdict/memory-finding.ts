import { ratio, sumOf } from "../../analyse/statistics.ts";
import { architectureOf, SIMDS_PER_UNIT } from "../../model/architectures.ts";
import { bytesPerLane } from "../../model/isa.ts";
import type { Cause } from "../../model/report.ts";
import type { Evidence } from "../rule.ts";

export const MEMORY_CAUSES: readonly Cause[] = ["memory", "memory_pipe", "spills"];

// Streaming kernels reach about this share of the peak. With few waves, such traffic is more likely cache hits.
const STREAMING = { shareOfPeak: 0.7, wavesPerSimd: 4 };

export function shareOf({ causes }: Pick<Evidence, "causes">, ...wanted: readonly Cause[]): number {
  return sumOf(causes, ({ cause, share }) => (wanted.includes(cause) ? share : 0));
}

/** Which of the ways to be bound by memory the evidence shows. */
export function memoryFinding(evidence: Evidence): "memory_latency" | "memory_pipe" | "memory_bandwidth" | "spills" {
  const largest = evidence.causes.find(({ cause }) => MEMORY_CAUSES.includes(cause))?.cause;
  if (largest === "spills" || largest === "memory_pipe") return largest;
  return isStreaming(evidence) ? "memory_bandwidth" : "memory_latency";
}

export function isStreaming(evidence: Evidence): boolean {
  const { wavesPerSimd } = evidence.shape.traced;
  return wavesPerSimd >= STREAMING.wavesPerSimd && shareOfBandwidth(evidence) >= STREAMING.shareOfPeak;
}

export function shareOfBandwidth(evidence: Evidence): number {
  return bytesPerCycle(evidence) / (architectureOf(evidence.target)?.bytesPerCycle ?? Infinity);
}

/** What a compute unit loads and stores, if all lanes are active. */
export function bytesPerCycle({ instructions, target, shape: { traced } }: Evidence): number {
  const bytes = (architectureOf(target)?.lanes ?? 0) * sumOf(instructions, ({ isa, hits }) => hits * bytesPerLane(isa));
  return ratio(SIMDS_PER_UNIT * bytes * traced.wavesPerSimd, traced.lifetime.mean * traced.lifetime.count);
}
