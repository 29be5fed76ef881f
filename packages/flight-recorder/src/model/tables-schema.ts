// The columns keep torchfrtrace's names, so that scripts written for its tables carry over.
import { schemaName, warningSchema } from "@diag/calls";
import * as z from "zod";
import { frameSchema } from "./analysis-schema.ts";

const ranks = z.array(z.int()).readonly();
const shapes = z.array(z.array(z.number()).readonly()).readonly();
const frames = z.array(frameSchema).readonly();
const state = z.enum(["scheduled", "started", "completed"]);
const mismatchType = z.enum([
  "COLLECTIVE_TYPE_MISMATCH",
  "SIZE_OR_SYNTAX_MISMATCH",
  "COLLECTIVE_DTYPE_MISMATCH",
  "COLLECTIVE_STATE_MISMATCH",
]);

const call = z.object({
  record_id: z.number(),
  collective_name: z.string(),
  input_sizes: shapes,
  output_sizes: shapes,
  collective_state: state,
  collective_frames: frames,
});

const collective = call.extend({
  id: z.int(),
  group_id: z.string(),
  /** Whether all members that have a dump issued it, and alike. */
  pass_check: z.boolean(),
  collective_seq_id: z.number(),
  p2p_seq_id: z.number(),
  pg_desc: z.string(),
  expected_ranks: ranks,
  /** The totals over the group, for an all_to_all. */
  input_numel: z.number().nullable(),
  output_numel: z.number().nullable(),
  missing_ranks: ranks.nullable(),
  /** By rank, the calls that differ from the majority's. */
  mismatch_collectives: z.record(z.string(), call.extend({ type_of_mismatch: mismatchType })).nullable(),
  type_of_mismatch: mismatchType.nullable(),
});

/** Describes {@link Tables}, the document that `diag flight analyze -o` writes. */
export const tablesSchema = z.object({
  schema: schemaName("diag.flight.tables", 1),
  groups: z.array(z.object({ id: z.string(), desc: z.string(), size: z.int() })),
  memberships: z.array(z.object({ group_id: z.string(), global_rank: z.int() })),
  collectives: z.array(collective),
  ncclcalls: z.array(
    z.object({
      id: z.int(),
      /** Null when its collective fails the check. */
      collective_id: z.int().nullable(),
      group_id: z.string(),
      global_rank: z.int(),
      /** Equal for calls with the same stack. */
      traceback_id: z.int(),
      collective_type: z.string(),
      sizes: shapes,
    }),
  ),
  warnings: z.array(warningSchema),
});

/** The Groups, Memberships, Collectives and NCCL Calls tables of torchfrtrace. */
export type Tables = z.infer<typeof tablesSchema>;
export type CollectiveRow = z.infer<typeof collective>;

const nanoseconds = z.string().regex(/^-?\d+$/);

const entry = z.object({
  record_id: z.number(),
  pg_id: z.number().nullable(),
  process_group: z.tuple([z.string(), z.string()]),
  collective_seq_id: z.number(),
  p2p_seq_id: z.number(),
  op_id: z.number().nullable(),
  profiling_name: z.string(),
  input_sizes: shapes,
  output_sizes: shapes,
  input_dtypes: z.array(z.string()).readonly(),
  output_dtypes: z.array(z.string()).readonly(),
  state,
  retired: z.boolean(),
  is_p2p: z.boolean(),
  time_created_ns: nanoseconds,
  time_discovered_started_ns: nanoseconds.nullable(),
  time_discovered_completed_ns: nanoseconds.nullable(),
  duration_ms: z.number().nullable(),
  timeout_ms: z.number().nullable(),
  thread_id: z.string(),
  thread_name: z.string(),
  /** An index into `stacks`. */
  stack_id: z.int(),
});

/** Describes {@link EntryList}, the document that `diag flight analyze -j --json` prints. */
export const entryListSchema = z.object({
  schema: schemaName("diag.flight.entries", 1),
  ranks: z.array(z.object({ rank: z.int(), entries: z.array(entry) })),
  stacks: z.array(frames),
  warnings: z.array(warningSchema),
});

/** Each rank's entries as recorded, oldest first. */
export type EntryList = z.infer<typeof entryListSchema>;
export type EntryRow = z.infer<typeof entry>;
