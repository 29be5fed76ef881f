// When each pipe of one SIMD is busy, as a bit for each cycle.
//
// AMD's viewer sorts a pipe's spans by start, and a span that starts before the last one ends lengthens it, as in
// a queue. The same cycles come out, in any order and with no sorting, when each span takes the first free cycles
// from its start on. Unions of pipes are then a bitwise OR, and overlaps a count of bits.

export const Pipe = { matrix: 0, valu: 1, memory: 2, scalar: 3 } as const;
const PIPES = 4;

/** Sets of pipes, with a bit for each. */
export const Pipes = { matrix: 1, valu: 2, memory: 4, scalar: 8, math: 3, vector: 7, all: 15 } as const;

const PAGE_CYCLES = 2 ** 14;
const PAGE_WORDS = PAGE_CYCLES / 32;
const NO_PAGE = new Int32Array(PAGE_WORDS * PIPES);
// No instruction holds a pipe nearly this long; the limit keeps a damaged duration from claiming gigabytes.
const MAX_SPAN_CYCLES = 2 ** 16;

export class BusyPipes {
  /** The busy cycles of each pipe. */
  readonly busyCycles = new Float64Array(PIPES);
  /** After `overlap`: the cycles in which any pipe of its first set was busy, and any of its second. */
  first = 0;
  second = 0;

  readonly #pages = new Map<number, Int32Array>();
  readonly #sparePages: Int32Array[] = [];
  #page: Int32Array = NO_PAGE;
  #pageStart = 0;
  // The latest stretch that is known to be full, for each pipe. It spares walking a saturated pipe's backlog.
  readonly #fullFrom = new Float64Array(PIPES);
  readonly #fullTo = new Float64Array(PIPES);

  clear(): void {
    for (const page of this.#pages.values()) this.#sparePages.push(page.fill(0));
    this.#pages.clear();
    this.#page = NO_PAGE;
    for (const values of [this.busyCycles, this.#fullFrom, this.#fullTo]) values.fill(0);
  }

  occupy(pipe: number, start: number, cycles: number): void {
    if (cycles <= 0) return;
    let left = Math.min(cycles, MAX_SPAN_CYCLES) | 0;
    this.busyCycles[pipe] = (this.busyCycles[pipe] ?? 0) + left;
    let time = start;
    if (start >= (this.#fullFrom[pipe] ?? 0) && start <= (this.#fullTo[pipe] ?? 0)) time = this.#fullTo[pipe] ?? 0;
    else this.#fullFrom[pipe] = start;

    while (left > 0) {
      const offset = this.#seek(time);
      const page = this.#page === NO_PAGE ? this.#addPage() : this.#page;
      const at = (offset >> 5) * PIPES + pipe;
      const bit = offset & 31;
      const word = page[at] ?? 0;
      const rest = word >> bit;
      // Step over the busy bits at this place, or take the free ones.
      const run = Math.min(trailingZeros(rest & 1 ? ~rest : rest), 32 - bit, rest & 1 ? 32 : left);
      if ((rest & 1) === 0) {
        page[at] = word | ((-1 >>> (32 - run)) << bit);
        left -= run;
      }
      time += run;
    }
    this.#fullTo[pipe] = time;
  }

  /** Counts the busy cycles from `from` up to `to` for two sets of pipes at once, into `first` and `second`. */
  overlap(from: number, to: number, firstSet: number, secondSet: number): void {
    this.first = this.second = 0;
    if (to - from > PAGE_CYCLES * (this.#pages.size + 1)) {
      for (const start of this.#pages.keys()) {
        this.#count(Math.max(from, start), Math.min(to, start + PAGE_CYCLES), firstSet, secondSet);
      }
    } else this.#count(from, to, firstSet, secondSet);
  }

  #count(from: number, to: number, firstSet: number, secondSet: number): void {
    for (let time = from; time < to; ) {
      let offset = this.#seek(time);
      const page = this.#page;
      const end = Math.min(to - this.#pageStart, PAGE_CYCLES) | 0;
      time += end - offset;
      for (; offset < end && page !== NO_PAGE; offset = (offset | 31) + 1) {
        const at = (offset >> 5) * PIPES;
        const wanted = (-1 << (offset & 31)) & (end > (offset | 31) ? -1 : ~(-1 << (end & 31)));
        this.first += countBits(union(page, at, firstSet) & wanted);
        if (secondSet !== 0) this.second += countBits(union(page, at, secondSet) & wanted);
      }
    }
  }

  /** Makes the page of `time` the current one, and returns the offset in it. */
  #seek(time: number): number {
    const offset = time - this.#pageStart;
    if (offset >= 0 && offset < PAGE_CYCLES && this.#page !== NO_PAGE) return offset | 0;
    this.#pageStart = Math.floor(time / PAGE_CYCLES) * PAGE_CYCLES;
    this.#page = this.#pages.get(this.#pageStart) ?? NO_PAGE;
    return (time - this.#pageStart) | 0;
  }

  #addPage(): Int32Array {
    this.#page = this.#sparePages.pop() ?? new Int32Array(NO_PAGE.length);
    this.#pages.set(this.#pageStart, this.#page);
    return this.#page;
  }
}

/** Each pair of shifts spreads one bit of `pipes` over a whole word. */
function union(page: Int32Array, at: number, pipes: number): number {
  return (
    ((page[at] ?? 0) & ((pipes << 31) >> 31)) |
    ((page[at + 1] ?? 0) & ((pipes << 30) >> 31)) |
    ((page[at + 2] ?? 0) & ((pipes << 29) >> 31)) |
    ((page[at + 3] ?? 0) & ((pipes << 28) >> 31))
  );
}

function trailingZeros(word: number): number {
  return 32 - Math.clz32(~word & (word - 1));
}

function countBits(word: number): number {
  const pairs = (word - ((word >>> 1) & 0x55555555)) | 0;
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}
