// On gfx12 an s_barrier_wait may leave no token. Its time is then the gap between its neighbours.
import { at } from "@diag/stats";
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
    barriers[index - 1]?.before === before ? { start: at(wave.time, before), cycles: 0 } : claimGap(wave, before),
  );
  let end = wave.length;
  wave.resize(end + barriers.length);
  for (const [index, { before, row }] of [...barriers.entries()].reverse()) {
    for (const column of [wave.time, wave.category, wave.stall, wave.duration, wave.row]) {
      column.copyWithin(before + index + 1, before, end);
    }
    const place = before + index;
    wave.time[place] = at(gaps, index).start;
    wave.category[place] = Category.immediate;
    wave.stall[place] = 0;
    wave.duration[place] = at(gaps, index).cycles;
    wave.row[place] = row;
    end = before;
  }
  markWaiting(wave, gaps);
}

function claimGap(wave: Wave, following: number): Gap {
  const start = wave.endOf(following - 1);
  const cycles = Math.max(at(wave.time, following) - start, 0);
  const duration = at(wave.duration, following);
  if (cycles > 0 || duration <= 1) return { start, cycles };
  wave.time[following] = at(wave.time, following) + 1;
  wave.duration[following] = duration - 1;
  wave.stall[following] = Math.max(at(wave.stall, following) - 1, 0);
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
    const end = time + at(lengths, index);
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
