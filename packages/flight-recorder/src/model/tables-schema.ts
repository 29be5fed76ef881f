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
  /** The entry's number in its rank's recorder. */
  record_id: z.number(),
  /** The profiling name, such as "nccl:all_reduce". */
  collective_name: z.string(),
  /** The shape of each input tensor, in elements. */
  input_sizes: shapes,
  /** The shape of each output tensor, in elements. */
  output_sizes: shapes,
  /** How far it had come when the dump was written. */
  collective_state: state,
  /** The stack that issued it, innermost first. Empty where none was recorded. */
  collective_frames: frames,
});

const collective = call.extend({
  /** Its index in `collectives`. */
  id: z.int(),
  /** The `id` of its group. */
  group_id: z.string(),
  /** Whether all members that have a dump issued it, and alike. */
  pass_check: z.boolean(),
  /** Its number among the group's collectives. */
  collective_seq_id: z.number(),
  /** The count of the rank's sends and receives in the group, as recorded with it. */
  p2p_seq_id: z.number(),
  /** The group's name and description, joined by a colon. */
  pg_desc: z.string(),
  /** The ranks that must issue it: the group's members, or the two ends of a transfer. */
  expected_ranks: ranks,
  /** For an all_to_all, the elements that all members send. Otherwise null. */
  input_numel: z.number().nullable(),
  /** For an all_to_all, the elements that all members receive. Otherwise null. */
  output_numel: z.number().nullable(),
  /** The ranks that have a dump and did not issue it. Null if there is none. */
  missing_ranks: ranks.nullable(),
  /** By rank, the calls that differ from the majority's. Null if there is none. */
  mismatch_collectives: z
    .record(
      z.string(),
      call.extend({
        /** In what this call differs. */
        type_of_mismatch: mismatchType,
      }),
    )
    .nullable(),
  /** In what the calls differ. Null if they don't. */
  type_of_mismatch: mismatchType.nullable(),
});

/** Describes {@link Tables}, the document that `diag flight analyze -o` writes. */
export const tablesSchema = z.object({
  /** The document's format and its version. */
  schema: schemaName("diag.flight.tables", 1),
  /** The process groups. */
  groups: z.array(
    z.object({
      /** The group's name, with "@" and its first member where other groups have that name too. */
      id: z.string(),
      /** Its description, such as "default_pg". */
      desc: z.string(),
      /** The number of its members. */
      size: z.int(),
    }),
  ),
  /** A row for each rank in each group. */
  memberships: z.array(
    z.object({
      /** The `id` of the group. */
      group_id: z.string(),
      /** A member of it. */
      global_rank: z.int(),
    }),
  ),
  /** A row for each collective, and for each send with its receive, in the order of recording. */
  collectives: z.array(collective),
  /** A row for each rank's part in one of `collectives`, whatever the backend. */
  ncclcalls: z.array(
    z.object({
      /** Its index in `ncclcalls`. */
      id: z.int(),
      /** The `id` of its collective. Null when that fails the check. */
      collective_id: z.int().nullable(),
      /** The `id` of its group. */
      group_id: z.string(),
      /** The rank that made the call. */
      global_rank: z.int(),
      /** Equal for calls with the same stack. */
      traceback_id: z.int(),
      /** The profiling name, such as "nccl:all_reduce". */
      collective_type: z.string(),
      /** The shape of each input tensor, in elements. */
      sizes: shapes,
    }),
  ),
  /** Doubts about the input. */
  warnings: z.array(warningSchema),
});

/** The Groups, Memberships, Collectives and NCCL Calls tables of torchfrtrace. */
export type Tables = z.infer<typeof tablesSchema>;
export type CollectiveRow = z.infer<typeof collective>;

const nanoseconds = z.string().regex(/^-?\d+$/);

const entry = z.object({
  /** The entry's number in its rank's recorder. */
  record_id: z.number(),
  /** The rank's own number for the process group. Null if not recorded. */
  pg_id: z.number().nullable(),
  /** The group's name and its description. */
  process_group: z.tuple([z.string(), z.string()]),
  /** The count of the group's collectives, as recorded with this entry. */
  collective_seq_id: z.number(),
  /** The count of the rank's sends and receives in the group, as recorded with this entry. */
  p2p_seq_id: z.number(),
  /** The count of all of the rank's operations in the group. Null if not recorded. */
  op_id: z.number().nullable(),
  /** Such as "nccl:all_reduce". */
  profiling_name: z.string(),
  /** The shape of each input tensor, in elements. */
  input_sizes: shapes,
  /** The shape of each output tensor, in elements. */
  output_sizes: shapes,
  /** The type of each input tensor, such as "Float". */
  input_dtypes: z.array(z.string()).readonly(),
  /** The type of each output tensor. */
  output_dtypes: z.array(z.string()).readonly(),
  /** How far it had come when the dump was written. */
  state,
  /** Whether the backend has stopped tracking it, which a failure also causes. */
  retired: z.boolean(),
  /** Whether it is a send or a receive. */
  is_p2p: z.boolean(),
  /** When it was issued, in ns since 1970 by the rank's clock. Digits, since a number would round it. */
  time_created_ns: nanoseconds,
  /** When it was seen to have started, in ns on the same clock. Null if not recorded. */
  time_discovered_started_ns: nanoseconds.nullable(),
  /** When it was seen to be complete, in ns on the same clock. Null if not recorded. */
  time_discovered_completed_ns: nanoseconds.nullable(),
  /** Its time on the device, in ms. Null unless PyTorch's timing was on. */
  duration_ms: z.number().nullable(),
  /** How long PyTorch would wait for it, in ms. Null if not recorded. */
  timeout_ms: z.number().nullable(),
  /** The id of the thread that issued it. Empty if not recorded. */
  thread_id: z.string(),
  /** That thread's name. Empty if not recorded. */
  thread_name: z.string(),
  /** An index into `stacks`. */
  stack_id: z.int(),
});

/** Describes {@link EntryList}, the document that `diag flight analyze -j --json` prints. */
export const entryListSchema = z.object({
  /** The document's format and its version. */
  schema: schemaName("diag.flight.entries", 1),
  /** The selected ranks that have a dump, ascending. */
  ranks: z.array(
    z.object({
      /** The global rank. */
      rank: z.int(),
      /** Oldest first within each of its recorders. */
      entries: z.array(entry),
    }),
  ),
  /** The call stacks that entries refer to, each innermost first. */
  stacks: z.array(frames),
  /** Doubts about the input. */
  warnings: z.array(warningSchema),
});

/** Each rank's entries as recorded, oldest first. */
export type EntryList = z.infer<typeof entryListSchema>;
export type EntryRow = z.infer<typeof entry>;
