// On gfx9 an s_barrier leaves two tokens: a message when it issues, and an immediate when it is released.
// rocprofv3 shows them as one wait, from the issue on. As [time, category, stall, duration]:
//   [43808, message, 0, 4] [43812, immediate, 2088, 2088]   becomes   [43808, immediate, 2092, 2092]
import { at } from "@diag/stats";
import { Category, type Wave } from "../../model/wave.ts";

/** Folds each release into the message before it. `releases` are ascending indexes of instructions. */
export function foldBarrierReleases(wave: Wave, releases: readonly number[]): void {
  const { time, category, stall, duration, row, length } = wave;
  for (const [folded, release] of releases.entries()) {
    const barrier = release - folded - 1;
    const issuedAt = at(time, barrier) + at(stall, barrier);
    const cycles = wave.endOf(release) - issuedAt;
    time[barrier] = issuedAt;
    category[barrier] = Category.immediate;
    stall[barrier] = cycles;
    duration[barrier] = cycles;
    for (const column of [time, category, stall, duration, row]) {
      column.copyWithin(barrier + 1, release + 1, releases[folded + 1] ?? length);
    }
  }
  wave.resize(length - releases.length);
}
