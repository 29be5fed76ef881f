// The results of the functions that write files.
import { schemaName, warningSchema } from "@diag/calls";
import * as z from "zod";
import { totalsSchema } from "./totals.ts";

const writtenRunSchema = z.object({
  /** The viewer directory that was written. */
  dir: z.string(),
  /** The path of the statistics CSV. Null if none was asked for. */
  csv: z.string().nullable(),
  /** The symbols of the kernels that ran. */
  kernels: z.array(z.string()),
  /** How much was traced. */
  totals: totalsSchema,
  /** Doubts about this run. */
  warnings: z.array(warningSchema),
});

/** What was written for one run. */
export type WrittenRun = z.infer<typeof writtenRunSchema>;

/** Describes a {@link Conversion}, which is what `diag att convert --json` prints. */
export const conversionSchema = z.object({
  /** The document's format and its version. */
  schema: schemaName("diag.att.conversion", 1),
  /** One for each run that was written. */
  runs: z.array(
    writtenRunSchema.extend({
      /** The run's name, as `listRuns` gives it. */
      name: z.string(),
    }),
  ),
  /** Runs that could not be read. */
  warnings: z.array(warningSchema),
});

/** What `convertTrace` wrote. */
export type Conversion = z.infer<typeof conversionSchema>;

/** Describes a {@link Decoding}, which is what `diag att decode --json` prints. */
export const decodingSchema = z.object({
  /** The document's format and its version. */
  schema: schemaName("diag.att.decoding", 1),
  /** The path of the record stream that was written. */
  records: z.string(),
  /** The path of the code index that goes with it. */
  codeIndex: z.string(),
  /** How much was traced. */
  totals: totalsSchema,
  /** Doubts about the run. */
  warnings: z.array(warningSchema),
});

/** What `decodeTrace` wrote. */
export type Decoding = z.infer<typeof decodingSchema>;
