import { groupBy } from "@diag/stats";
import { count } from "@diag/terminal";
import { type Architecture, architectureOf, SIMDS_PER_UNIT } from "../../model/architectures.ts";
import { whole } from "../../model/number-text.ts";
import type { KernelNeeds, Launch, Resources } from "../../model/resources.ts";
import type { Measurement } from "../capture/measure-run.ts";
import { launchedWaves } from "./occupancy.ts";

interface Limit {
  readonly limit: "vgprs" | "sgprs" | "lds";
  readonly used: number;
  /** The most that a kernel may use, if each SIMD is to hold so many waves. */
  roomFor(waves: number): number;
}

// What HIP compiles for without launch bounds, which says nothing of the launch.
const DEFAULT_WORKGROUP_BOUND = 1024;
const UNITS = { vgprs: "VGPRs", sgprs: "SGPRs", lds: "bytes of LDS" };
const roundDown = (value: number, granule: number): number => granule * Math.floor(value / granule);

/** Names a limit only where the trace reaches it, since a launch can add LDS or use a smaller workgroup. */
export function describeResources(
  measurement: Measurement,
  target: string,
  needs: KernelNeeds | undefined,
  listing: readonly string[],
): Resources {
  const peakWaves = peakWavesOf(measurement);
  const namedVgprs = countVgprs(listing);
  const { wavesQueued, unitsPerEngine } = describeLaunches(measurement);
  const answer = (limit: Resources["limit"], reason: string, excess: number | null = null): Resources => {
    const sentence = `A SIMD holds up to ${count(peakWaves, "wave")}: ${reason}.`;
    return { needs: needs ?? null, namedVgprs, peakWaves, wavesQueued, unitsPerEngine, limit, excess, sentence };
  };
  const architecture = architectureOf(target);
  if (peakWaves >= (architecture?.waveSlots ?? Infinity)) return answer("wave_slots", "all wave slots are taken");
  const step = wavesPerStep(needs, peakWaves);
  const reached = (architecture ? limitsOf(architecture, needs, namedVgprs) : []).filter(
    ({ used, roomFor }) => used <= roomFor(peakWaves) && used > roomFor(peakWaves + step),
  );
  const [first] = reached;
  if (first) {
    const excessOf = ({ used, roomFor }: Limit): number => used - roomFor(peakWaves + step);
    const uses = reached.map(({ limit, used }) => `${whole(used)} ${UNITS[limit]}`).join(" and ");
    const cuts = reached.map((limit) => `${whole(excessOf(limit))} ${UNITS[limit.limit]}`).join(" and ");
    const reason = `${needs ? "its" : "the code's"} ${uses} allow no more. For one more${step > 1 ? " workgroup" : ""}, ${needs ? "" : "at least "}${cuts} must go`;
    return answer(first.limit, reason, excessOf(first));
  }
  if (wavesQueued === false) return answer("grid", "the grid has no more, and no wave waited for a place");
  return answer(
    "unknown",
    needs
      ? "the metadata does not show why, so look at the launch's LDS and workgroup size"
      : "without the code object's metadata, nothing shows why",
  );
}

/** A large workgroup puts several waves on each SIMD, and they come together or not at all. */
function wavesPerStep(needs: KernelNeeds | undefined, peakWaves: number): number {
  if (!needs || needs.workgroupSize >= DEFAULT_WORKGROUP_BOUND) return 1;
  const step = needs.workgroupSize / needs.lanes / SIMDS_PER_UNIT;
  return Number.isInteger(step) && peakWaves % step === 0 ? step : 1;
}

export function asLaunched(needs: KernelNeeds, launch: Launch | undefined): KernelNeeds {
  const ldsBytes = Math.max(needs.ldsBytes, launch?.ldsBytes ?? 0);
  return { ...needs, ldsBytes, workgroupSize: launch?.workgroupSize || needs.workgroupSize };
}

function limitsOf(gpu: Architecture, needs: KernelNeeds | undefined, namedVgprs: number): Limit[] {
  const scale = gpu.lanes / (needs?.lanes ?? gpu.lanes);
  const vgprs: Limit = {
    limit: "vgprs",
    used: needs?.vgprs ?? namedVgprs,
    roomFor: (waves) => roundDown((scale * gpu.vgprs) / waves, scale * gpu.vgprGranule),
  };
  if (!needs) return [vgprs];
  const wavesPerGroup = Math.ceil(needs.workgroupSize / needs.lanes);
  // Whole workgroups, so many that the fullest SIMD has these waves.
  const groupsFor = (waves: number): number => Math.floor((SIMDS_PER_UNIT * (waves - 1)) / wavesPerGroup) + 1;
  return [
    vgprs,
    { limit: "lds", used: needs.ldsBytes, roomFor: (waves) => Math.floor(gpu.ldsBytes / groupsFor(waves)) },
    { limit: "sgprs", used: needs.sgprs, roomFor: (waves) => Math.floor((gpu.sgprs ?? Infinity) / waves) },
  ];
}

/** The kernel has at least the registers that its code names. */
function countVgprs(listing: readonly string[]): number {
  const highest = { v: 0, a: 0 };
  for (const isa of listing) {
    for (const [, file, last] of isa.matchAll(/\b([va])(?:\[\d+:)?(\d+)\b/g)) {
      const kind = file === "v" ? "v" : "a";
      highest[kind] = Math.max(highest[kind], Number(last) + 1);
    }
  }
  return highest.v + highest.a;
}

function peakWavesOf({ store }: Measurement): number {
  let peak = 0;
  for (const waves of groupBy(store.waves, ({ se, header }) => `${se}/${header.cu}/${header.simd}`).values()) {
    const ends = Float64Array.from(waves, ({ header }) => header.end).sort();
    let ended = 0;
    for (const [started, begin] of Float64Array.from(waves, ({ header }) => header.begin)
      .sort()
      .entries()) {
      while (ended < started && (ends[ended] ?? Infinity) <= begin) ended++;
      peak = Math.max(peak, started + 1 - ended);
    }
  }
  return peak;
}

function describeLaunches({ log, tables }: Measurement): Pick<Resources, "wavesQueued" | "unitsPerEngine"> {
  const byEngine = new Map<number, { lastBegin: number; firstEnd: number; units: Set<number> }>();
  for (const { se, cu, begin, end } of launchedWaves(tables, () => 0)()) {
    const engine = byEngine.get(se) ?? { lastBegin: begin, firstEnd: end, units: new Set<number>() };
    byEngine.set(se, engine);
    engine.lastBegin = Math.max(engine.lastBegin, begin);
    engine.firstEnd = Math.min(engine.firstEnd, end);
    engine.units.add(cu);
  }
  const engines = [...byEngine.values()];
  const didQueue = engines.some(({ lastBegin, firstEnd }) => lastBegin >= firstEnd);
  const isWhole = log.launches.starts > 0 && log.launches.starts === log.launches.ends;
  return {
    wavesQueued: didQueue || (isWhole ? false : null),
    unitsPerEngine: Math.max(0, ...engines.map(({ units }) => units.size)),
  };
}
