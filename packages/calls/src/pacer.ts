const SLICE_MS = 20;

/**
 * Gives a function to await between pieces of synchronous work. It lets the event loop turn about
 * every 20 ms, and throws once `signal` is aborted.
 */
export function createPacer(signal?: AbortSignal): () => Promise<void> {
  let sliceStartMs = performance.now();
  return async () => {
    if (performance.now() - sliceStartMs >= SLICE_MS) {
      // Browsers have no setImmediate, and a timer would make Node wait a millisecond.
      await new Promise((resolve) => (globalThis.setImmediate ?? setTimeout)(resolve));
      sliceStartMs = performance.now();
    }
    signal?.throwIfAborted();
  };
}
