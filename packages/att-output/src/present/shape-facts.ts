import { count, inert, listSome } from "@diag/terminal";
import { percent, whole } from "../model/number-text.ts";
import type { RunReport } from "../model/report.ts";

/** The kernel's shape in a few labelled sentences. */
export function shapeFacts({ shape, loops, totals, resources, launch }: RunReport): [label: string, text: string][] {
  const { occupancy, lifetime, stragglers, states, pipes, traced, branches, barriers, clock } = shape;
  if (lifetime.count === 0) return [];
  const shares = (parts: Record<string, number>): string =>
    Object.entries(parts)
      .map(([name, share]) => `${name} ${percent(share)}`)
      .join(", ");
  const cycles = occupancy.end - occupancy.begin;
  const time = clock.cyclesPerMicrosecond ? ` (${(cycles / clock.cyclesPerMicrosecond).toFixed(1)} µs)` : "";
  const resident = clock.isAligned
    ? `${occupancy.meanWaves.toFixed(1)} resident over ${whole(cycles)} cycles${time}; `
    : "";
  const lives = `median life ${whole(lifetime.median)} cycles, longest ${whole(lifetime.max)}`;
  const waves: [string, string] = ["Waves", `${resident}${lives}; ${count(stragglers.length, "straggler")}`];
  if (totals.instructions === 0) return [waves];

  const hottest = loops.find(({ line }) => line !== null);
  const [taken, branchHits] = branches.reduce(([t, h], branch) => [t + branch.taken, h + branch.hits], [0, 0]);
  const flow = [
    hottest ? `hottest loop at line ${hottest.line}, ${hottest.tripsPerEntry.toFixed(1)} trips` : "no loops",
    branchHits > 0 ? `${percent(taken, branchHits)} of branches taken` : "no branches",
    barriers.hits > 0 ? `${percent(barriers.shareOfWaveTime)} of wave time at barriers` : "no barriers",
  ];
  const facts: [string, string][] = [
    waves,
    ["States", `${shares(states)}; ${traced.wavesPerSimd.toFixed(1)} waves per SIMD`],
    ["Pipes", shares(pipes)],
    ...resourceFacts(resources),
    ...launchFacts(launch),
  ];
  return totals.unmatched === totals.instructions ? facts : [...facts, ["Flow", flow.join("; ")]];
}

function launchFacts(launch: RunReport["launch"]): [label: string, text: string][] {
  if (!launch) return [];
  const { nanoseconds, gridSize, workgroupSize, counters } = launch;
  const parts = [
    nanoseconds && `${(nanoseconds / 1000).toFixed(1)} µs`,
    gridSize && workgroupSize && `${count(Math.ceil(gridSize / workgroupSize), "workgroup")} of ${workgroupSize}`,
    listSome(
      Object.entries(counters).map(([name, value]) => `${inert(name)} ${Number(value.toFixed(2))}`),
      3,
    ),
  ];
  return [["Launch", parts.filter(Boolean).join("; ")]];
}

function resourceFacts(resources: RunReport["resources"]): [label: string, text: string][] {
  if (!resources) return [];
  const { needs, sentence } = resources;
  if (!needs) return [["Limit", sentence]];
  const registers = `${needs.vgprs} VGPRs, ${needs.sgprs} SGPRs, ${needs.spilledVgprs + needs.spilledSgprs} spilled`;
  const memory = `${whole(needs.ldsBytes)} bytes of LDS, ${whole(needs.scratchBytes)} of scratch`;
  return [
    ["Needs", `${registers}; ${memory}; workgroups of up to ${needs.workgroupSize}`],
    ["Limit", sentence],
  ];
}
