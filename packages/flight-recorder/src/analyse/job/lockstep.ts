// Where collectives block, no rank issues one before all have issued the one before. That bounds the offset between two
// ranks' clocks from both sides at every step, and the bounds of two different runs soon exclude each other:
//
//   rank a   #1 at 0 s   #2 at 1 s   #3 at 2 s   #4 at 3 s
//   rank b   #1 at 0 s   #2 at 1 s   #3 at 9 s   #4 at 10 s     a's #4 needs b's #3, so b's clock is 6 s ahead or more;
//                                                               b's #2 needs a's #1, so it is 1 s ahead at most
import { createdAtMs, seqAt } from "../../model/dump.ts";
import { findCollective, type LaneEntries, operationAt } from "../../model/job.ts";

// More than any clock gains or loses.
const DRIFT = 1e-3;

/** In milliseconds, how far two members of a group are from having waited for each other at every step, at any offset. */
export function outOfStepMs(a: LaneEntries, b: LaneEntries): number {
  const spanMs = createdAtMs(a.dump, a.lastIndex) - createdAtMs(a.dump, 0);
  return Math.max(0, leastLeadMs(a, b) + leastLeadMs(b, a) - DRIFT * spanMs);
}

/** The least by which the clock of `awaited` is ahead of that of `waiter`. */
function leastLeadMs(waiter: LaneEntries, awaited: LaneEntries): number {
  return awaited.collectives.reduce((least, index) => {
    const next = findCollective(waiter, seqAt(awaited.dump, index) + 1);
    if (next === undefined || !operationAt(awaited, index).synchronises) return least;
    return Math.max(least, createdAtMs(awaited.dump, index) - createdAtMs(waiter.dump, next));
  }, -Infinity);
}
