import { setTimeout } from "node:timers/promises";

const MIN_PAUSE_MS = 1000;

/** Runs `pass` once or, to follow a run, until `signal` aborts, which is then no error. */
export async function repeatPasses(
  { follow, signal }: { follow?: boolean | undefined; signal?: AbortSignal | undefined },
  pass: () => Promise<void>,
): Promise<void> {
  if (!follow) return pass();
  try {
    for (;;) {
      await pass();
      await setTimeout(MIN_PAUSE_MS, undefined, { signal });
    }
  } catch (error) {
    if (!signal?.aborted) throw error;
  }
}
