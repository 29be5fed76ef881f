import { groupBy } from "@diag/stats";
import { STATE_RADIX } from "../../model/page-data.ts";
import type { Pictures } from "../../model/pictures.ts";
import type { StoredWave, WaveStore } from "../../model/storage/wave-store.ts";
import { STATE_NAMES, type Wave, type WaveHeader } from "../../model/wave.ts";

// About 3 MB of a page, which a browser draws in one frame.
const MAX_STATES = 800_000;
const MAX_WAVES = 20_000;
const STATES_PER_SLICE = 4;

/** The states of the traced waves, lane by lane, summed up in slices where there are too many to draw. */
export async function buildTimeline(
  store: WaveStore,
  shiftOf: (se: number) => number,
  pace: () => Promise<void>,
  { steps, share }: { steps: ReadonlyMap<WaveHeader, number[]>; share: number } = { steps: new Map(), share: 1 },
): Promise<Pictures["timeline"]> {
  const stride = Math.ceil(store.waves.length / (share * MAX_WAVES));
  const kept = store.waves.toSorted(byPlace).filter(({ header }, index) => index % stride === 0 || steps.has(header));
  const keptShare = Math.min((share * MAX_STATES) / kept.reduce((sum, { stateCount }) => sum + stateCount, 0), 1);
  const lanes: Pictures["timeline"]["lanes"] = [];
  for (const [label, inLane] of groupBy(kept, laneOf)) {
    const waves = [];
    for (const stored of inLane) {
      const wave = store.loadStates(stored);
      const slices = keptShare === 1 ? Infinity : Math.ceil((keptShare * wave.stateCount) / STATES_PER_SLICE);
      const shift = shiftOf(stored.se);
      waves.push({
        begin: wave.header.begin + shift,
        end: wave.header.end + shift,
        states: encodeStates(wave, slices),
        instructions: stored.length,
        ...(steps.has(stored.header) && { steps: steps.get(stored.header) }),
      });
      await pace();
    }
    lanes.push({ label, waves });
  }
  return { isExact: stride <= 1 && keptShare === 1, lanes };
}

/** Each slice keeps the cycles of every state in it, but not their order. */
function encodeStates({ state, stateCycles, stateCount }: Wave, slices: number): number[] {
  const encoded: number[] = [];
  const perSlice = Math.max(Math.ceil(stateCount / slices), 1);
  const sums = new Float64Array(STATE_NAMES.length);
  for (let index = 0; index < stateCount; index++) {
    const kind = (state[index] ?? 0) < sums.length ? (state[index] ?? 0) : 0;
    sums[kind] = (sums[kind] ?? 0) + (stateCycles[index] ?? 0);
    if ((index + 1) % perSlice !== 0 && index + 1 < stateCount) continue;
    for (let summed = 0; summed < sums.length; summed++) {
      if ((sums[summed] ?? 0) > 0) encoded.push((sums[summed] ?? 0) * STATE_RADIX + summed);
      sums[summed] = 0;
    }
  }
  return encoded;
}

function laneOf({ se, header: { cu, simd, slot } }: StoredWave): string {
  return `SE ${se} CU ${cu} SIMD ${simd} slot ${slot}`;
}

function byPlace({ se: seA, header: a }: StoredWave, { se: seB, header: b }: StoredWave): number {
  return seA - seB || a.cu - b.cu || a.simd - b.simd || a.slot - b.slot || a.begin - b.begin;
}
