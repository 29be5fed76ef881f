import { schemaName, warningSchema } from "@diag/calls";
import * as z from "zod";
import { CAUSES, QUESTIONS } from "./causes.ts";
import { SILENCES } from "./evidence.ts";

const ranks = z.array(z.int());
const groupName = z.object({
  /** PyTorch's name for the process group, such as "0". */
  name: z.string(),
  /** Its description, such as "default_pg" or "mesh_tp". Empty or "undefined" if it has none. */
  desc: z.string(),
});
const group = groupName.extend({
  /** Its members' global ranks. Empty where only a log names the group. */
  ranks,
});
export const frameSchema = z.object({
  /** The function. */
  name: z.string(),
  /** Its source file, as the rank saw it. */
  filename: z.string(),
  /** The line in that file, from 1. */
  line: z.number(),
});
const shapesSchema = z.array(z.array(z.number()));

const operation = z.object({
  /** The profiling name, such as "nccl:all_reduce". */
  name: z.string(),
  /** The process group that it was called in. */
  group: groupName,
  /** Its number among the group's collectives. Null for a send or receive. */
  collectiveSeqId: z.number().nullable(),
  /** The shape of each input tensor, in elements. */
  inputSizes: shapesSchema,
  /** The shape of each output tensor, in elements. */
  outputSizes: shapesSchema,
  /** The types of its tensors, as recorded, such as "Float". */
  dtypes: z.array(z.string()),
  /** Where the job's own code called it. Null without such a frame, as in JSON dumps. */
  frame: frameSchema.nullable(),
});

/** Ranks that wait in one operation, and the ranks nearer to the fault that they wait for. */
const link = z.object({
  /** 1 for a wait on the culprits or suspects themselves, 2 for a wait on those waiters, and so on. */
  depth: z.int(),
  /** The ranks that are stuck in the operation. */
  waitingRanks: ranks,
  /** The ranks that hold them up. */
  awaitedRanks: ranks,
  /** The name of the operation that they are stuck in. */
  operation: z.string(),
  /** Its process group. Null where that is not known. */
  group: groupName.nullable(),
  /** Its number among the group's collectives. Null for a send or receive, or where it is not known. */
  collectiveSeqId: z.number().nullable(),
});

const finding = z.object({
  /** What went wrong. */
  cause: z.enum(CAUSES),
  /** The finding in a sentence. */
  summary: z.string(),
  /**
   * The ranks that the evidence convicts. Empty for a mismatch without a majority, which has `suspectRanks` instead.
   */
  culpritRanks: ranks,
  /** The ranks of a mismatch without a majority. Otherwise empty. */
  suspectRanks: ranks,
  /** The ranks that only wait for those, or failed because of them. */
  victimRanks: ranks,
  /** The process group in which the fault shows. Null where that is not known. */
  group: group.nullable(),
  /** The number, in that group, of the collective at fault. Null for a send or receive, or where it is not known. */
  collectiveSeqId: z.number().nullable(),
  /** What the finding rests on: sentences, and quoted lines of logs. */
  evidence: z.array(z.string()),
  /** One for each of `culpritRanks`. */
  culprits: z.array(
    z.object({
      /** The global rank. */
      rank: z.int(),
      /** The machine that it ran on. Null where that is not known. */
      host: z.string().nullable(),
      /** The operation at fault, or else the last one that the rank issued. Null if no dump shows one. */
      lastOperation: operation.nullable(),
      /** Where the rank is now, or was at its end. Null without a stack from the running rank or its log. */
      currentFrame: frameSchema.nullable(),
      /**
       * Up to five of the job's own frames there, or else at `lastOperation`, innermost first. Absent from older
       * releases' documents.
       */
      stack: z.array(frameSchema).optional(),
    }),
  ),
  /** The host that holds all of several culprits. Otherwise null. */
  sharedHost: z.string().nullable(),
  /** What the culprits' peers called. Null for a deadlock, and where no dump shows it. */
  peerOperation: operation.nullable(),
  /** Where those peers wait. Null without a stack. */
  peerFrame: frameSchema.nullable(),
  /** The sides of a mismatch, the largest first. Empty for other causes. */
  sides: z.array(
    z.object({
      /** The ranks that made the same call. */
      ranks,
      /** That call. */
      operation,
    }),
  ),
  /** Who waits for whom, nearest to the fault first. Empty where no dump shows a wait for it. */
  chain: z.array(link),
  /** What to do next. */
  advice: z.string(),
});

const openQuestion = z.object({
  /** Why the evidence does not decide. */
  code: z.enum(QUESTIONS),
  /** The question in a sentence. */
  summary: z.string(),
  /** The ranks that the evidence neither convicts nor clears. */
  suspectRanks: ranks,
  /** The ranks that only wait for those. */
  waitingRanks: ranks,
  /** The process group in which it shows. Null where there is none to name. */
  group: group.nullable(),
  /** The number, in that group, of the collective in question. Null where there is none to name. */
  collectiveSeqId: z.number().nullable(),
  /** Who waits for whom, nearest to the suspects first. */
  chain: z.array(link),
  /** The lines of logs that raise it. Absent where no log does. */
  evidence: z.array(z.string()).optional(),
  /** What would settle it. */
  advice: z.string(),
});

const timelineRow = z.object({
  /** The global rank. */
  rank: z.int(),
  /** Its last 16 at most, oldest first, up to the one that blocks. */
  operations: z.array(
    z.object({
      /** Such as "all_reduce #12". */
      label: z.string(),
      /** The process group's description, or else its name. */
      group: z.string(),
      /** When it was issued, in ms after the earliest operation of the timeline, by the rank's own clock. */
      startMs: z.number(),
      /** When it was seen to be complete, in ms on the same scale. Null where the dump does not record that. */
      endMs: z.number().nullable(),
      /** False if it was still pending. */
      finished: z.boolean(),
    }),
  ),
});

/** Ranks that have come equally far, by the same calls. */
const rankDetails = z.object({
  /** The ranks that are alike in all of the rest. */
  ranks,
  /** The last eight at most, oldest first, up to the one that blocks. */
  operations: z.array(
    z.object({
      /** Such as "all_reduce #12". */
      label: z.string(),
      /**
       * The process group's description, or else its name. In a job of over 256 ranks, a number becomes "a subgroup".
       */
      group: z.string(),
      /** False if it was still pending. */
      finished: z.boolean(),
      /** Where the job's own code called it. Null without such a frame. */
      frame: frameSchema.nullable(),
    }),
  ),
  /** Where they are now, or were at their end, innermost first. Empty where that is not known. */
  stack: z.array(frameSchema),
  /** The stack that issued the last of `operations`, innermost first. Empty where none was recorded. */
  lastOperationStack: z.array(frameSchema),
  /** The lines of logs that tell of the first of the ranks. */
  logLines: z.array(z.string()),
});

const live = z.object({
  /** "stuck": a finding or an open question blocks the job. Otherwise "moving" if any rank moved, or else "idle". */
  progress: z.enum(["moving", "stuck", "idle"]),
  /** For how long the ranks that did not move are known to have stood still, in ms. 0 when "moving". */
  stillForMs: z.number(),
  /** The ranks that recorded anything new while they were watched. */
  movingRanks: ranks,
  /** The ranks that gave no answer, by reason. */
  silentRanks: z.array(
    z.object({
      /**
       * "gone": it refuses connections. "frozen": it does not answer a ping. "lock_held": it answers a ping, but holds
       * Python's interpreter lock. "unreachable": it cannot be reached.
       */
      reason: z.enum(SILENCES),
      /** The ranks that were silent in this way. */
      ranks,
    }),
  ),
});

/** Describes {@link Analysis}, the document that `diag flight analyze --json` and `diag flight live --json` print. */
export const analysisSchema = z.object({
  /** The document's format and its version. */
  schema: schemaName("diag.flight.analysis", 1),
  /** `fault` has at least one culprit. `healthy` needs evidence of every rank. `undecided` has suspects at most. */
  status: z.enum(["healthy", "fault", "undecided"]),
  /** The answer in a few sentences, with what the evidence lacks. */
  summary: z.string(),
  /** The ranks that any finding convicts. */
  culpritRanks: ranks,
  /** The ranks that the open questions neither convict nor clear. */
  suspectRanks: ranks,
  /** Faults with culprits first, those with more victims ahead; then mismatches without a majority. */
  findings: z.array(finding),
  /** What the evidence leaves undecided, one for each kind of doubt. */
  openQuestions: z.array(openQuestion),
  /** Doubts about the input and the verdict. */
  warnings: z.array(warningSchema),
  /** The number of ranks: a lower bound, unless it was given or the dumps list the default group. */
  worldSize: z.int(),
  /** The ranks that wait in an operation, or logged that they did. Culprits are left out. */
  waitingRanks: ranks,
  /** Ranks without a dump that could be read. */
  missingRanks: ranks,
  /** The ranks that habitually reach a collective after their peers, the worst first. */
  lateRanks: z.array(
    z.object({
      /** The global rank. */
      rank: z.int(),
      /** The process group in which it costs most. */
      group: groupName,
      /** Its median delay at the collectives where it was late, in ms. */
      lateByMs: z.number(),
      /** At how many collectives it was late. */
      lateCount: z.int(),
      /** How many of the group's latest collectives were measured. */
      outOf: z.int(),
    }),
  ),
  /** The machines, for the ranks whose machine is known. */
  hosts: z.array(
    z.object({
      /** The host's name or address. */
      name: z.string(),
      /** The global ranks that ran on it. */
      ranks,
    }),
  ),
  /** The last operations of up to 16 ranks, those that matter most first. */
  timeline: z.array(timelineRow),
  /** What the ranks did last. Each rank is in one of these. Absent from older releases' documents. */
  rankDetails: z.array(rankDetails).optional(),
  /** What moved and what was silent. Only for a running job, or an evidence bundle of one. */
  live: live.optional(),
});

/** The verdict on a job. All lists of ranks ascend. */
export type Analysis = z.infer<typeof analysisSchema>;
/** One fault: its cause, its culprits, and the ranks that only wait for them. */
export type Finding = Analysis["findings"][number];
export type OpenQuestion = Analysis["openQuestions"][number];
export type RankDetails = z.infer<typeof rankDetails>;
export type ChainLink = z.infer<typeof link>;
export type OperationSummary = z.infer<typeof operation>;
