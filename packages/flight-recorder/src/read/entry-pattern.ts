// A training loop repeats a few calls, so most entries differ from an earlier one only in their top-level numbers.
// The readers split each entry into those numbers and a pattern of all the rest, and decode a pattern only once.

const MAX_NUMBERS = 64;
// Unlucky hashes then cost a decode each, never a long search.
const MAX_PATTERNS_PER_HASH = 4;

/**
 * The top-level numbers of one entry, in file order. Nanoseconds since 1970 exceed 2^53, so each number is
 * the exact sum of a coarse and a fine part.
 */
export class EntryNumbers {
  readonly coarse = new Float64Array(MAX_NUMBERS);
  readonly fine = new Float64Array(MAX_NUMBERS);
  count = 0;

  push(coarse: number, fine: number): void {
    this.coarse[this.count] = coarse;
    this.fine[this.count++] = fine;
  }
}

/** The entry being read, and what was learnt from the patterns before it. */
export class EntryPatterns<Learnt> {
  readonly numbers = new EntryNumbers();
  private symbols = new Int32Array(256);
  private length = 0;
  private hash = 0;
  private readonly known = new Map<number, { symbols: Int32Array; learnt: Learnt }[]>();

  begin(): void {
    this.length = 0;
    this.hash = 0;
    this.numbers.count = 0;
  }

  push(symbol: number): void {
    if (this.length === this.symbols.length) this.grow();
    this.symbols[this.length++] = symbol;
    this.hash = (Math.imul(this.hash, 0x01000193) + symbol) | 0;
  }

  recall(): Learnt | undefined {
    for (const { symbols, learnt } of this.known.get(this.hash >> 1) ?? []) {
      if (this.equals(symbols)) return learnt;
    }
    return undefined;
  }

  learn(learnt: Learnt): void {
    const others = this.known.get(this.hash >> 1)?.slice(1 - MAX_PATTERNS_PER_HASH) ?? [];
    this.known.set(this.hash >> 1, [...others, { symbols: this.symbols.slice(0, this.length), learnt }]);
  }

  forget(): void {
    this.known.clear();
  }

  private equals(other: Int32Array): boolean {
    const { symbols, length } = this;
    if (other.length !== length) return false;
    for (let index = 0; index < length; index++) {
      if (symbols[index] !== other[index]) return false;
    }
    return true;
  }

  private grow(): void {
    const larger = new Int32Array(2 * this.length);
    larger.set(this.symbols);
    this.symbols = larger;
  }
}
