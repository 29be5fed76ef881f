import { jsonNumberSchema, schemaName, warningSchema } from "@diag/calls";
import * as z from "zod";

export const BISECTION = { name: "diag.bench.bisection", version: 1 } as const;

const commitSchema = z.object({ id: z.string(), subject: z.string() });

/** The later commit over the earlier one. */
const changeSchema = z.object({
  ratio: z.number(),
  interval: z.tuple([z.number(), jsonNumberSchema]),
  rounds: z.number(),
});

const statusSchema = z.enum(["found", "among_skipped", "gradual", "no_slowdown", "undecided"]);
export type BisectionStatus = z.infer<typeof statusSchema>;

/** The result of `bisectCommits`. */
export const benchBisectionSchema = z.object({
  schema: schemaName(BISECTION.name, BISECTION.version),
  status: statusSchema,
  metric: z.string(),
  good: commitSchema,
  bad: commitSchema,
  /** With `found`, the commit that made it slower. */
  culprit: commitSchema.nullable(),
  /** Where the search ended, oldest first. All but the last could not be measured. */
  suspects: z.array(commitSchema),
  /** `bad` against `good`. */
  overall: changeSchema,
  /** The last suspect against the commit before the first, on samples that took no part in the search. */
  step: changeSchema.nullable(),
  skipped: z.array(commitSchema.extend({ reason: z.string() })),
  warnings: z.array(warningSchema),
});
/** Which commit made a command slower. */
export type BenchBisection = z.infer<typeof benchBisectionSchema>;
