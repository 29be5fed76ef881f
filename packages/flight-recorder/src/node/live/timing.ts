import { setImmediate } from "node:timers/promises";

export const TIMED_OUT = Symbol("timed out");

/** Waits for `work` at most `limitMs`, and leaves it running. Rejects when `signal` is aborted. */
export async function within<T>(
  work: Promise<T>,
  limitMs: number,
  signal?: AbortSignal,
): Promise<T | typeof TIMED_OUT> {
  signal?.throwIfAborted();
  let timer: NodeJS.Timeout | undefined;
  const waiting = signal && waitingOn(signal);
  let onAbort = (): void => {};
  const limit = new Promise<typeof TIMED_OUT>((resolve, reject) => {
    // If this process was busy, the answer may be waiting in a socket: let that be read first.
    timer = setTimeout(() => resolve(setImmediate(TIMED_OUT)), limitMs);
    onAbort = () => reject(signal?.reason);
    waiting?.add(onAbort);
  });
  try {
    return await Promise.race([work, limit]);
  } finally {
    clearTimeout(timer);
    waiting?.delete(onAbort);
  }
}

// Connecting, sending and reading each take a turn of the event loop, so a limit must span many turns.
const SLICE_MS = 100;
const MIN_SLICES = 4;

/**
 * Like `within`, for a limit whose end counts against a worker. The time is counted in slices, and each counts as no
 * more than was asked for, so a stall of this process, before the request goes out or after, uses up one at most.
 */
export async function withinAttended<T>(
  work: Promise<T>,
  limitMs: number,
  signal?: AbortSignal,
): Promise<T | typeof TIMED_OUT> {
  const slices = Math.max(MIN_SLICES, Math.ceil(limitMs / SLICE_MS));
  for (let slice = 0; slice < slices; slice++) {
    const result = await within(work, limitMs / slices, signal);
    if (result !== TIMED_OUT) return result;
  }
  return TIMED_OUT;
}

const waitingBySignal = new WeakMap<AbortSignal, Set<() => void>>();

// Hundreds of requests share a signal, and adding a listener takes longer the more it has.
function waitingOn(signal: AbortSignal): Set<() => void> {
  const known = waitingBySignal.get(signal);
  if (known) return known;
  const waiting = new Set<() => void>();
  waitingBySignal.set(signal, waiting);
  signal.addEventListener("abort", () => {
    for (const onAbort of waiting) onAbort();
  });
  return waiting;
}

/** Rejects with the signal's own reason when it is aborted. */
export async function pause(durationMs: number, signal?: AbortSignal): Promise<void> {
  await within(new Promise<never>(() => {}), Math.max(0, durationMs), signal);
}

/** Lets at most `size` calls run at once, whoever makes them. */
export class Slots {
  private readonly size: number;
  private free: number;
  private readonly waiting = new Set<() => void>();

  constructor(size: number) {
    this.size = size;
    this.free = size;
  }

  get running(): number {
    return this.size - this.free;
  }

  async run<T>(work: () => Promise<T>): Promise<T> {
    if (this.free > 0) this.free--;
    else await new Promise<void>((resolve) => this.waiting.add(resolve));
    try {
      return await work();
    } finally {
      const [next] = this.waiting;
      if (next) {
        this.waiting.delete(next);
        next();
      } else this.free++;
    }
  }
}
