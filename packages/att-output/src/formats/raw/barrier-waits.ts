// On gfx12 an s_barrier_wait may leave no token. Its time is then the gap between its neighbours.
import { Category, State, type Wave } from "../../model/wave.ts";

export interface SilentBarrier {
  /** The index of the instruction that follows it. Never 0. */
  readonly before: number;
  readonly row: number;
}

interface Gap {
  readonly start: number;
  readonly cycles: number;
}

export function insertBarrierWaits(wave: Wave, barriers: readonly SilentBarrier[]): void {
  if (barriers.length === 0) return;
  const gaps = barriers.map(({ before }, index) =>
    // Of two waits in a row, the first takes the whole gap.
    barriers[index - 1]?.before === before ? { start: wave.time[before] ?? 0, cycles: 0 } : claimGap(wave, before),
  );
  let end = wave.length;
  wave.resize(end + barriers.length);
  for (const [index, { before, row }] of [...barriers.entries()].reverse()) {
    for (const column of [wave.time, wave.category, wave.stall, wave.duration, wave.row]) {
      column.copyWithin(before + index + 1, before, end);
    }
    const at = before + index;
    wave.time[at] = gaps[index]?.start ?? 0;
    wave.category[at] = Category.immediate;
    wave.stall[at] = 0;
    wave.duration[at] = gaps[index]?.cycles ?? 0;
    wave.row[at] = row;
    end = before;
  }
  markWaiting(wave, gaps);
}

function claimGap(wave: Wave, following: number): Gap {
  const start = wave.endOf(following - 1);
  const cycles = Math.max((wave.time[following] ?? 0) - start, 0);
  const duration = wave.duration[following] ?? 0;
  if (cycles > 0 || duration <= 1) return { start, cycles };
  wave.time[following] = (wave.time[following] ?? 0) + 1;
  wave.duration[following] = duration - 1;
  wave.stall[following] = Math.max((wave.stall[following] ?? 0) - 1, 0);
  return { start, cycles: 1 };
}

/** Splits each timeline entry that holds a whole gap into before, wait and after. */
function markWaiting(wave: Wave, gaps: readonly Gap[]): void {
  const states = wave.state.slice(0, wave.stateCount);
  const lengths = wave.stateCycles.slice(0, wave.stateCount);
  wave.resizeStates(0);
  let time = wave.header.begin;
  let next = 0;
  for (const [index, state] of states.entries()) {
    const end = time + (lengths[index] ?? 0);
    for (let gap = gaps[next]; gap !== undefined && gap.start < end; gap = gaps[++next]) {
      if (gap.start < time || gap.start + gap.cycles > end) continue;
      wave.addState(state, gap.start - time);
      wave.addState(State.wait, gap.cycles);
      time = gap.start + gap.cycles;
    }
    wave.addState(state, end - time);
    time = end;
  }
}
