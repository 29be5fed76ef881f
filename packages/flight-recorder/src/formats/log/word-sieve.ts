// A regular expression of twenty alternatives tries every position of a log, once that is decoded. This looks at every
// sixth byte: a word of eight letters, wherever it lies, covers three bytes that begin at such a position.
//
//   bytes   . . . . . . . . F a i l u r e s : . . .
//   probes  ^^^^^       ^^^^^       ^^^^^       ^^^^^      "ure" is 4 letters into "Failures:", so try that word there
const GRAM_LENGTH = 3;
const TABLE_SIZE = 2 ** 15;

export class WordSieve {
  private readonly stride: number;
  private readonly isKnown = new Uint8Array(TABLE_SIZE);
  private readonly places = new Map<number, { word: Uint8Array; offset: number }[]>();

  constructor(words: readonly string[]) {
    this.stride = Math.min(...words.map(({ length }) => length)) - GRAM_LENGTH + 1;
    for (const word of words.map((text) => new TextEncoder().encode(text))) {
      for (let offset = 0; offset < this.stride; offset++) {
        const hash = hashAt(word, offset);
        this.isKnown[hash] = 1;
        this.places.set(hash, [...(this.places.get(hash) ?? []), { word, offset }]);
      }
    }
  }

  findsAny(bytes: Uint8Array): boolean {
    const { stride, isKnown } = this;
    for (let probe = stride - 1; probe + GRAM_LENGTH <= bytes.length; probe += stride) {
      const hash = hashAt(bytes, probe);
      if (isKnown[hash] === 1 && this.isWordAround(bytes, probe, hash)) return true;
    }
    return false;
  }

  private isWordAround(bytes: Uint8Array, probe: number, hash: number): boolean {
    for (const { word, offset } of this.places.get(hash) ?? []) {
      let same = 0;
      while (same < word.length && bytes[probe - offset + same] === word[same]) same++;
      if (same === word.length) return true;
    }
    return false;
  }
}

function hashAt(bytes: Uint8Array, at: number): number {
  return (((bytes[at] ?? 0) << 10) ^ ((bytes[at + 1] ?? 0) << 5) ^ (bytes[at + 2] ?? 0)) & (TABLE_SIZE - 1);
}
