import { valueAt } from "../../model/column.ts";
import type { Sightings } from "../live/live-evidence.ts";
import { hasMoved, type RankSample } from "../live/sample-dumps.ts";

// Well before NCCL's default timeout of ten minutes ends the job, and its evidence with it.
export const DEFAULT_STALL_MS = 120_000;
// Leaves time to notice the stall, save the evidence and act, before the job gives up.
const SHARE_OF_JOB_TIMEOUT = 1 / 3;
const POLLS_PER_STALL = 4;
const MIN_POLL_MS = 100;
// Until the job has answered, its timeout is unknown.
const FIRST_POLL_MS = 2000;

/** Follows each rank's progress over time, by this machine's clock alone. */
export class StallDetector {
  /** The shortest timeout that the job's collectives have. */
  jobTimeoutMs: number | undefined;
  private readonly ranks = new Map<number, { url: string; mark: string | undefined; sinceMs: number }>();
  private readonly givenStallMs: number | undefined;

  constructor(stallMs: number | undefined) {
    this.givenStallMs = stallMs;
  }

  get stallMs(): number {
    return this.givenStallMs ?? Math.min(DEFAULT_STALL_MS, SHARE_OF_JOB_TIMEOUT * (this.jobTimeoutMs ?? Infinity));
  }

  get pollMs(): number {
    return Math.max(
      MIN_POLL_MS,
      Math.min(this.stallMs / POLLS_PER_STALL, this.ranks.size > 0 ? Infinity : FIRST_POLL_MS),
    );
  }

  /**
   * Takes in a round of samples, asked for at `askedAtMs` and collected by `nowMs`. Once any rank has stood still for
   * the stall time, says which have not. The time that a round takes to collect does not count as standing still.
   */
  update(
    samples: readonly RankSample[],
    askedAtMs: number,
    nowMs: number,
  ): Pick<Sightings, "moved" | "stillForMs"> | undefined {
    const moved = new Set<number>();
    let stillForMs = Infinity;
    this.jobTimeoutMs = shortestTimeoutMs(samples) ?? this.jobTimeoutMs;
    for (const { rank, url, mark } of samples) {
      const before = this.ranks.get(rank);
      // Another address means that the job has restarted.
      const known = before?.url === url ? before : undefined;
      const sinceMs = known && !hasMoved(known.mark, mark) ? known.sinceMs : nowMs;
      this.ranks.set(rank, { url, mark: mark ?? known?.mark, sinceMs });
      if (askedAtMs - sinceMs < this.stallMs) moved.add(rank);
      else stillForMs = Math.min(stillForMs, askedAtMs - sinceMs);
    }
    return moved.size < samples.length ? { moved, stillForMs } : undefined;
  }
}

function shortestTimeoutMs(samples: readonly RankSample[]): number | undefined {
  const timeouts = samples.flatMap(({ dumps }) =>
    dumps.map(({ dump }) => valueAt(dump.columns.timeoutMs, dump.length - 1)),
  );
  const shortest = timeouts.reduce(
    (least, timeoutMs) => (timeoutMs > 0 ? Math.min(least, timeoutMs) : least),
    Infinity,
  );
  return shortest < Infinity ? shortest : undefined;
}
