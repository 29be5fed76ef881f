/**
 * A computation that pauses between chunks. One piece of code thus serves the synchronous functions, and the
 * long calls that must let the event loop turn. No shared buffer may hold anything across a pause.
 */
export type Work<Result> = Generator<void, Result, void>;

export function runNow<Result>(work: Work<Result>): Result {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}

/** `pace` is awaited at every pause, and stops the work by throwing. */
export async function runPaced<Result>(work: Work<Result>, pace: () => Promise<void>): Promise<Result> {
  for (;;) {
    await pace();
    const step = work.next();
    if (step.done) return step.value;
  }
}

/** Waits for a result that may or may not need work. */
export function* settle<Result extends object | undefined>(outcome: Result | Work<Result>): Work<Result> {
  return outcome !== undefined && "next" in outcome ? yield* outcome : outcome;
}
