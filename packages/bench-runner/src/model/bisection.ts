import { jsonNumberSchema, schemaName, warningSchema } from "@diag/calls";
import * as z from "zod";

export const BISECTION = { name: "diag.bench.bisection", version: 1 } as const;

const commitSchema = z.object({
  /** The commit's full hash. */
  id: z.string(),
  /** The first line of its message. */
  subject: z.string(),
});

/** The later commit over the earlier one. */
const changeSchema = z.object({
  /** The later commit over the earlier one: 1.05 is 5% more. */
  ratio: z.number(),
  /** The ratio's confidence bounds. `[0, "Infinity"]` when there are too few samples for any. */
  interval: z.tuple([z.number(), jsonNumberSchema]),
  /** How many times each of the two was run. */
  rounds: z.number(),
});

const statusSchema = z.enum(["found", "among_skipped", "gradual", "no_slowdown", "undecided"]);
export type BisectionStatus = z.infer<typeof statusSchema>;

/** The result of `bisectCommits`. */
export const benchBisectionSchema = z.object({
  /** The document's format and its version. */
  schema: schemaName(BISECTION.name, BISECTION.version),
  /**
   * "found": one commit made it slower. "among_skipped": one of `suspects` did. "gradual": no one step holds half of
   * the slowdown. "no_slowdown": the ends are within the margin. "undecided": the samples don't tell.
   */
  status: statusSchema,
  /** What was compared, such as "wall". */
  metric: z.string(),
  /** The older end of the search. */
  good: commitSchema,
  /** The newer end of the search. */
  bad: commitSchema,
  /** With `found`, the commit that made it slower. Otherwise null. */
  culprit: commitSchema.nullable(),
  /** Where the search ended, oldest first. All but the last could not be measured. Empty if it never began. */
  suspects: z.array(commitSchema),
  /** `bad` against `good`. */
  overall: changeSchema,
  /**
   * The last suspect against the commit before the first, on samples that took no part in the search. Null without
   * suspects.
   */
  step: changeSchema.nullable(),
  /** The commits that could not be measured, oldest first. */
  skipped: z.array(
    commitSchema.extend({
      /** Why not, for a person. */
      reason: z.string(),
    }),
  ),
  /** Doubts about the options and the verdict. */
  warnings: z.array(warningSchema),
});
/** Which commit made a command slower. */
export type BenchBisection = z.infer<typeof benchBisectionSchema>;
