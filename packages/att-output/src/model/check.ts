import { schemaName, warningSchema } from "@diag/calls";
import * as z from "zod";
import { totalsSchema } from "./totals.ts";

const checkedRunSchema = z.object({
  /** The run's name, as `listRuns` gives it. */
  name: z.string(),
  /** `invalid`: a file is damaged or breaks the viewer's rules. `useless`: the capture cannot answer much. */
  status: z.enum(["ok", "invalid", "useless"]),
  /** How much was traced. */
  totals: totalsSchema,
  /** What was cut, lost, unreadable or unmatched. Absent from older releases' documents. */
  gaps: z.array(z.string()).optional(),
  /** The warnings that make `status` other than "ok". */
  problems: z.array(warningSchema),
  /** All doubts, the problems included. */
  warnings: z.array(warningSchema),
});

/** Describes a {@link Check}, which is what `diag att check --json` prints. */
export const checkSchema = z.object({
  /** The document's format and its version. */
  schema: schemaName("diag.att.check", 1),
  /** True if every run is "ok", and nothing went unread. */
  ok: z.boolean(),
  /** One for each chosen run that could be read. */
  runs: z.array(checkedRunSchema),
  /** Runs that could not be read, and what could not be searched. */
  warnings: z.array(warningSchema),
});

/** What is wrong with each run of a capture, if anything. */
export type Check = z.infer<typeof checkSchema>;
