import { validate } from "@diag/calls";
import { type Call, type Columns, Flag } from "../../model/dump.ts";
import type { RecordedOperation } from "../../model/operation.ts";
import { entrySchema } from "./dump-fields.ts";

export type RecordedCall = Omit<Call, "operation"> & { operation: RecordedOperation };
export type Fields = Readonly<Record<string, unknown>>;

/** An entry without its top-level numbers. */
export interface DecodedEntry {
  readonly call: Call;
  readonly flags: number;
  readonly numberCount: number;
  /** Where each field stands among the entry's numbers, or -1. */
  readonly at: Readonly<Record<Exclude<keyof Columns, "call" | "flags">, number>>;
}

export function decodeEntry(fields: Fields, subject: string, intern: (call: RecordedCall) => Call): DecodedEntry {
  const entry = validate(entrySchema, fields, subject);
  const call = intern({
    groupName: entry.process_group[0],
    groupDesc: entry.process_group[1],
    operation: {
      name: entry.profiling_name,
      isP2p: entry.is_p2p ?? false,
      inputSizes: entry.input_sizes ?? [],
      outputSizes: entry.output_sizes ?? [],
      inputDtypes: entry.input_dtypes ?? [],
      outputDtypes: entry.output_dtypes ?? [],
    },
    frames: entry.frames ?? [],
    threadId: entry.thread_id ?? "",
    threadName: entry.thread_name ?? "",
  });
  // Either of `state` and `retired` stands in for the other.
  const completed = entry.state ? entry.state === "completed" : entry.retired;
  const flags =
    (entry.state === "started" ? Flag.Started : 0) |
    (completed ? Flag.Completed : 0) |
    ((entry.retired ?? completed) ? Flag.Retired : 0);
  const numeric = Object.keys(fields).filter((name) => isNumeric(fields[name]));
  const at = {
    recordId: numeric.indexOf("record_id"),
    pgId: numeric.indexOf("pg_id"),
    collectiveSeq: numeric.indexOf("collective_seq_id"),
    p2pSeq: numeric.indexOf("p2p_seq_id"),
    opId: numeric.indexOf("op_id"),
    createdNs: numeric.indexOf("time_created_ns"),
    startedAfterNs: numeric.indexOf("time_discovered_started_ns"),
    completedAfterNs: numeric.indexOf("time_discovered_completed_ns"),
    durationMs: numeric.indexOf("duration_ms"),
    timeoutMs: numeric.indexOf("timeout_ms"),
  };
  return { call, flags, numberCount: numeric.length, at };
}

export function isNumeric(value: unknown): value is number | bigint {
  return typeof value === "number" || typeof value === "bigint";
}
