// The memory that wasm/rdna-tokens.wat.ts and rdna-kernel.ts share, as byte offsets.

export const SLOTS = 32;
/** How many entries a staging column holds. The kernel returns to have them collected well before one is full. */
export const STAGED = 8192;
export const MAX_HELD = 64;

/** Inside one slot: its state, then the instructions and timeline entries since they were last collected. */
export const Slot = {
  isOpen: 0,
  state: 4,
  /** The timeline is complete up to this time. */
  last: 8,
  /** When its last instruction ended; infinite before the first. */
  lastEnd: 16,
  length: 24,
  stateCount: 28,
  time: 32,
  stall: 32 + 8 * STAGED,
  duration: 32 + 12 * STAGED,
  stateCycles: 32 + 16 * STAGED,
  category: 32 + 20 * STAGED,
  states: 32 + 21 * STAGED,
  bytes: 32 + 22 * STAGED,
} as const;

export const At = {
  /** By a token's low byte: the token, its units, the shift of its delta (a byte each), and 4 bytes on the mask. */
  tokens: 0,
  /** By op: the effect and the category (a byte each), and the cycles. */
  ops: 2 ** 11,
  held: 2 ** 12,
  /** Rows of an `other_simd` table. */
  otherSimd: 2 ** 13,
  /** Rows of a `realtime` table. */
  realtime: 2 ** 13 + 32 * STAGED,
  window: 2 ** 19,
  slots: 2 ** 20,
} as const;

export const MEMORY_PAGES = Math.ceil((At.slots + SLOTS * Slot.bytes) / 2 ** 16);
