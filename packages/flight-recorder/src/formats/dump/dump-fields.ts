// The fields of formats 2.1 (PyTorch 2.4) to 2.10. Releases and vendors add and drop fields, so only three
// are required of an entry, and unknown ones are ignored.
// Source: https://github.com/pytorch/pytorch/blob/main/torch/csrc/distributed/c10d/FlightRecorder.hpp
import { DiagError, validate } from "@diag/calls";
import * as z from "zod";
import type { Dump } from "../../model/dump.ts";

const shapes = z.array(z.array(z.number())).nullish();
const dtypes = z.array(z.string()).nullish();
const groupName = z.union([z.string(), z.number()]).transform(String);

export const entrySchema = z.object({
  process_group: z.tuple([groupName, z.string()]),
  collective_seq_id: z.number(),
  profiling_name: z.string(),
  input_sizes: shapes,
  output_sizes: shapes,
  input_dtypes: dtypes,
  output_dtypes: dtypes,
  state: z.string().nullish(),
  retired: z.boolean().nullish(),
  is_p2p: z.boolean().nullish(),
  thread_id: z.union([z.string(), z.number(), z.bigint()]).transform(String).nullish(),
  thread_name: z.string().nullish(),
  frames: z.array(z.object({ name: z.string(), filename: z.string(), line: z.number() })).nullish(),
});

// JSON dumps give these numbers as strings.
const counter = z.union([z.number(), z.string()]).transform(Number).pipe(z.number());

const headerSchema = z.object({
  comm_lib_version: z.string().nullish(),
  nccl_version: z.string().nullish(),
  pg_config: z
    .record(
      z.string(),
      z.object({
        desc: z.string().nullish(),
        ranks: z.union([z.string(), z.array(z.number()).transform((ranks) => JSON.stringify(ranks))]),
      }),
    )
    .nullish(),
  pg_status: z
    .record(z.string(), z.object({ last_enqueued_collective: counter, last_completed_collective: counter }))
    .nullish(),
});

export type DumpHeader = Pick<Dump, "libraryVersion" | "configs" | "statuses">;

/** Reads all of a dump's top level but its entries. */
export function readHeader(fields: Readonly<Record<string, unknown>>, subject: string): DumpHeader {
  const header = validate(headerSchema, fields, subject);
  const statuses = Object.entries(header.pg_status ?? {}).map(([pgId, row]) => {
    const enqueued = Math.max(0, row.last_enqueued_collective);
    const last = row.last_completed_collective;
    return [Number(pgId), { enqueued, completed: Math.max(0, last), hasCompleted: last >= 0 }] as const;
  });
  return {
    libraryVersion: header.comm_lib_version ?? header.nccl_version ?? "",
    configs: Object.entries(header.pg_config ?? {}).map(([name, { desc, ranks }]) => ({
      name,
      desc: desc ?? "",
      ranks,
    })),
    statuses: header.pg_status ? new Map(statuses) : undefined,
  };
}

export function notADump(subject: string): DiagError {
  return new DiagError("wrong_format", `${subject}: not a flight-recorder dump`);
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
