// What hidden-latency.ts and wasm/busy-pipes.wat.ts agree on.

/** `none` is for waits, branches and the like. */
export const Pipe = { matrix: 0, valu: 1, memory: 2, scalar: 3, none: 4 } as const;

/** Sets of pipes, with a bit for each. */
export const Pipes = { none: 0, matrix: 1, valu: 2, memory: 4, scalar: 8, math: 3, vector: 7, all: 15 } as const;

/** The kernel takes this many instructions at a time. */
export const CHUNK = 4096;

/** A page has a bit for each pipe and cycle: four 64-bit words, one of each pipe, for every 64 cycles. */
export const PAGE_CYCLES = 2 ** 14;
export const PAGE_BYTES = PAGE_CYCLES / 2;

/** Byte offsets in the kernel's memory. */
export const At = {
  /** For each pipe, as i64: its busy cycles, and the start and end of the latest stretch that is known to be full. */
  totals: 0,
  pipeByCategory: 256,
  /** By an instruction's pipe, four sets: the two that may hide it, then those that may hide its issue too. */
  sets: 512,
  /** By set: a 64-bit mask for each pipe. */
  masks: 1024,
  time: CHUNK * 8,
  stall: CHUNK * 16,
  duration: CHUNK * 20,
  row: CHUNK * 24,
  category: CHUNK * 28,
  /** For each instruction, as i32: the hidden cycles of its idle, stall and issue windows. */
  hidden: CHUNK * 32,
  /** A byte for each row, after one for unmatched instructions. The pages follow. */
  isMatrix: CHUNK * 44,
} as const;
