import { schemaName, warningSchema } from "@diag/calls";
import * as z from "zod";

/** Describes a {@link RunList}, which is what `diag att list --json` prints. */
export const runListSchema = z.object({
  /** The document's format and its version. */
  schema: schemaName("diag.att.runs", 1),
  /** One for each dispatch of each process and GPU. */
  runs: z.array(
    z.object({
      /** What the option `run` takes to choose it. */
      name: z.string(),
      /** What it is read from: raw traces, a record stream, a viewer directory, a stats CSV or a PC sampling CSV. */
      kind: z.enum(["raw", "records", "viewer", "stats", "samples"]),
      /** The file or folder that holds it. */
      path: z.string(),
      /** The dispatch's number, or 1 where the input gives none. */
      dispatch: z.int(),
      /** The symbols of the kernels that ran. Empty where none is known. */
      kernels: z.array(z.string()),
    }),
  ),
  /** Runs that could not be read. */
  warnings: z.array(warningSchema),
});

/** The runs that a capture holds. */
export type RunList = z.infer<typeof runListSchema>;
