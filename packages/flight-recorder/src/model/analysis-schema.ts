import { schemaName, warningSchema } from "@diag/calls";
import * as z from "zod";
import { CAUSES, QUESTIONS } from "./causes.ts";
import { SILENCES } from "./evidence.ts";

const ranks = z.array(z.int());
const groupName = z.object({ name: z.string(), desc: z.string() });
const group = groupName.extend({ ranks });
export const frameSchema = z.object({ name: z.string(), filename: z.string(), line: z.number() });
const shapesSchema = z.array(z.array(z.number()));

const operation = z.object({
  /** The profiling name, such as "nccl:all_reduce". */
  name: z.string(),
  group: groupName,
  /** Null for a send or receive. */
  collectiveSeqId: z.number().nullable(),
  inputSizes: shapesSchema,
  outputSizes: shapesSchema,
  dtypes: z.array(z.string()),
  /** Where the job's own code called it. JSON dumps hold no frames. */
  frame: frameSchema.nullable(),
});

/** Ranks that wait in one operation, and the ranks nearer to the fault that they wait for. */
const link = z.object({
  depth: z.int(),
  waitingRanks: ranks,
  awaitedRanks: ranks,
  operation: z.string(),
  group: groupName.nullable(),
  collectiveSeqId: z.number().nullable(),
});

const finding = z.object({
  cause: z.enum(CAUSES),
  summary: z.string(),
  /** Empty for a mismatch without a majority, which has `suspectRanks` instead. */
  culpritRanks: ranks,
  suspectRanks: ranks,
  victimRanks: ranks,
  group: group.nullable(),
  collectiveSeqId: z.number().nullable(),
  evidence: z.array(z.string()),
  culprits: z.array(
    z.object({
      rank: z.int(),
      host: z.string().nullable(),
      /** The operation at fault, or else the last one that the rank issued. */
      lastOperation: operation.nullable(),
      /** Where the running rank is now. */
      currentFrame: frameSchema.nullable(),
      /** The job's own frames there, or else at `lastOperation`, innermost first. */
      stack: z.array(frameSchema).optional(),
    }),
  ),
  /** The host that holds all of several culprits. */
  sharedHost: z.string().nullable(),
  /** What the culprits' peers called. */
  peerOperation: operation.nullable(),
  /** Where those peers wait. */
  peerFrame: frameSchema.nullable(),
  /** The sides of a mismatch, the largest first. */
  sides: z.array(z.object({ ranks, operation })),
  chain: z.array(link),
  advice: z.string(),
});

const openQuestion = z.object({
  code: z.enum(QUESTIONS),
  summary: z.string(),
  suspectRanks: ranks,
  waitingRanks: ranks,
  group: group.nullable(),
  collectiveSeqId: z.number().nullable(),
  chain: z.array(link),
  /** The lines of logs that raise it. */
  evidence: z.array(z.string()).optional(),
  /** What would settle it. */
  advice: z.string(),
});

const timelineRow = z.object({
  rank: z.int(),
  operations: z.array(
    z.object({
      label: z.string(),
      group: z.string(),
      /** After the earliest operation of the timeline, by the rank's own clock. */
      startMs: z.number(),
      /** Null where the backend does not record it. */
      endMs: z.number().nullable(),
      finished: z.boolean(),
    }),
  ),
});

/** Ranks that have come equally far, by the same calls. */
const rankDetails = z.object({
  ranks,
  /** The last few, up to the one that blocks. */
  operations: z.array(
    z.object({ label: z.string(), group: z.string(), finished: z.boolean(), frame: frameSchema.nullable() }),
  ),
  /** Where they are now, or were at their end, innermost first. */
  stack: z.array(frameSchema),
  lastOperationStack: z.array(frameSchema),
  /** Those of the first of the ranks. */
  logLines: z.array(z.string()),
});

const live = z.object({
  progress: z.enum(["moving", "stuck", "idle"]),
  stillForMs: z.number(),
  movingRanks: ranks,
  silentRanks: z.array(z.object({ reason: z.enum(SILENCES), ranks })),
});

/** Describes {@link Analysis}, the document that `diag flight analyze --json` and `diag flight live --json` print. */
export const analysisSchema = z.object({
  schema: schemaName("diag.flight.analysis", 1),
  /** `fault` has at least one culprit. `healthy` needs evidence of every rank. `undecided` has suspects at most. */
  status: z.enum(["healthy", "fault", "undecided"]),
  summary: z.string(),
  culpritRanks: ranks,
  suspectRanks: ranks,
  findings: z.array(finding),
  openQuestions: z.array(openQuestion),
  warnings: z.array(warningSchema),
  /** A lower bound, unless it was given or the dumps list the default group. */
  worldSize: z.int(),
  waitingRanks: ranks,
  /** Ranks without a dump that could be read. */
  missingRanks: ranks,
  lateRanks: z.array(
    z.object({ rank: z.int(), group: groupName, lateByMs: z.number(), lateCount: z.int(), outOf: z.int() }),
  ),
  hosts: z.array(z.object({ name: z.string(), ranks })),
  /** The last operations of the ranks that matter most. */
  timeline: z.array(timelineRow),
  /** Each rank is in one of these. */
  rankDetails: z.array(rankDetails).optional(),
  /** Only for a running job, or an evidence bundle of one. */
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
