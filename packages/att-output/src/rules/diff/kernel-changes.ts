import type { Diff } from "../../model/diff.ts";
import type { RunReport } from "../../model/report.ts";

const FACTS: Readonly<Record<string, (run: RunReport) => string | number | undefined>> = {
  bound: ({ verdict }) => (verdict.finding ?? verdict.bound).replace("_", " "),
  VGPRs: ({ resources }) => resources?.needs?.vgprs,
  "VGPRs in the code": ({ resources }) => (resources?.needs ? undefined : resources?.namedVgprs || undefined),
  SGPRs: ({ resources }) => resources?.needs?.sgprs,
  "spilled VGPRs": ({ resources }) => resources?.needs?.spilledVgprs,
  "bytes of LDS": ({ resources }) => resources?.needs?.ldsBytes,
  "bytes of scratch": ({ resources }) => resources?.needs?.scratchBytes,
  "workgroup size": ({ resources }) => resources?.needs?.workgroupSize,
  "most waves on a SIMD": ({ resources }) => resources?.peakWaves,
  "occupancy limit": ({ resources }) => resources?.limit.replace("_", " "),
};

/** The facts that both sides know, and that differ. */
export function listChanges(runs: Diff["runs"]): NonNullable<Diff["changes"]> {
  return Object.entries(FACTS).flatMap(([what, factOf]) => {
    const [baseline, candidate] = runs.map(factOf);
    if (baseline === undefined || candidate === undefined || baseline === candidate) return [];
    return { what, baseline: String(baseline), candidate: String(candidate) };
  });
}
