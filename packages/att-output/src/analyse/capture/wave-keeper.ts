import { at } from "@diag/stats";
import type { LineNumbers } from "../../model/line-numbers.ts";
import { UNMATCHED, type Wave, type WaveHeader } from "../../model/wave.ts";

// At about 10 bytes of a page for each instruction, both pools take 5 MB.
const POOL = { instructions: 250_000, waves: 2000 };
// So that even the longest waves can be compared with another.
const LEAST_WAVES = 2;
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

interface Kept {
  readonly rank: number;
  readonly header: WaveHeader;
  readonly length: number;
  readonly steps: number[];
}

/** Keeps the instructions of as many waves as a page can hold: the longest-lived, and an even sample of all. */
export class WaveKeeper {
  readonly #pools = [0, 1].map(() => ({ waves: [] as Kept[], instructions: 0, leastRank: -Infinity }));
  readonly #room: number;
  #seen = 0;

  /** `share` is the part of a page's room that this run gets. */
  constructor(share: number) {
    this.#room = Math.ceil(POOL.instructions * share);
  }

  offer(wave: Wave, lines: LineNumbers): void {
    const { header } = wave;
    const length = Math.min(wave.length, Math.floor(this.#room / LEAST_WAVES));
    const ranks = [header.end - header.begin, (this.#seen++ * GOLDEN_RATIO) % 1];
    let steps: number[] | undefined;
    for (const [index, pool] of this.#pools.entries()) {
      const rank = at(ranks, index);
      if (rank <= pool.leastRank || length === 0) continue;
      steps ??= encodeSteps(wave, length, lines);
      pool.waves.splice(pool.waves.findLastIndex((kept) => kept.rank >= rank) + 1, 0, { rank, header, length, steps });
      pool.instructions += length;
      while (pool.instructions > this.#room || pool.waves.length > POOL.waves) {
        const dropped = pool.waves.pop();
        pool.instructions -= dropped?.length ?? 0;
        pool.leastRank = dropped?.rank ?? pool.leastRank;
      }
    }
  }

  stepsByWave(): Map<WaveHeader, number[]> {
    return new Map(this.#pools.flatMap(({ waves }) => waves.map(({ header, steps }) => [header, steps] as const)));
  }
}

function encodeSteps(wave: Wave, length: number, lines: LineNumbers): number[] {
  const steps: number[] = [];
  let [lastLine, lastEnd] = [0, wave.header.begin];
  for (let index = 0; index < length; index++) {
    const row = at(wave.row, index);
    const line = row === UNMATCHED ? UNMATCHED : lines.of(row);
    steps.push(line - lastLine, at(wave.time, index) - lastEnd, at(wave.stall, index), at(wave.duration, index));
    [lastLine, lastEnd] = [line, wave.endOf(index)];
  }
  return steps;
}
