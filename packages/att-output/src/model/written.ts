// The results of the functions that write files.
import { schemaName, warningSchema } from "@diag/calls";
import * as z from "zod";
import { totalsSchema } from "./totals.ts";

export const writtenRunSchema = z.object({
  dir: z.string(),
  /** The statistics CSV, if one was asked for. */
  csv: z.string().nullable(),
  kernels: z.array(z.string()),
  totals: totalsSchema,
  warnings: z.array(warningSchema),
});

/** What was written for one run. */
export type WrittenRun = z.infer<typeof writtenRunSchema>;

/** Describes a {@link Conversion}, which is what `diag att convert --json` prints. */
export const conversionSchema = z.object({
  schema: schemaName("diag.att.conversion", 1),
  runs: z.array(writtenRunSchema.extend({ name: z.string() })),
  /** Runs that could not be read. */
  warnings: z.array(warningSchema),
});

/** What `convertTrace` wrote. */
export type Conversion = z.infer<typeof conversionSchema>;

/** Describes a {@link Decoding}, which is what `diag att decode --json` prints. */
export const decodingSchema = z.object({
  schema: schemaName("diag.att.decoding", 1),
  records: z.string(),
  codeIndex: z.string(),
  totals: totalsSchema,
  warnings: z.array(warningSchema),
});

/** What `decodeTrace` wrote. */
export type Decoding = z.infer<typeof decodingSchema>;
