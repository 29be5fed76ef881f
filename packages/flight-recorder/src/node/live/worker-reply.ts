import { SILENCES, type Silence } from "../../model/evidence.ts";

/** One rank's debug server. */
export interface Worker {
  /** The global rank. */
  readonly rank: number;
  /** Empty for a rank that has published no address. */
  readonly url: string;
}

/** What one rank answered, or why it did not. */
export interface WorkerReply extends Worker {
  /** The HTTP status. Without an answer it is 408 (timed out), 503 (no connection) or 502 (other), as in PyTorch. */
  readonly status: number;
  /** The answer, or else what went wrong. It is the worker's own text, so escape it. */
  readonly text: string;
  /** Absent when the status is 200. */
  readonly problem?:
    | "gone"
    | "frozen"
    | "lock_held"
    | "unreachable"
    | "timeout"
    | "too_large"
    | "no_handler"
    | "failed"
    | undefined;
}

/** A reply whose text is still bytes. */
export interface RawReply extends Omit<WorkerReply, "text"> {
  readonly body: Buffer;
}

export function silenceOf({ problem }: Pick<WorkerReply, "problem">): Silence | undefined {
  return SILENCES.find((silence) => silence === problem);
}
