import { schemaName, warningSchema } from "@diag/calls";
import * as z from "zod";

/** Describes a {@link RunList}, which is what `diag att list --json` prints. */
export const runListSchema = z.object({
  schema: schemaName("diag.att.runs", 1),
  runs: z.array(
    z.object({
      name: z.string(),
      kind: z.enum(["raw", "records", "viewer", "stats", "samples"]),
      path: z.string(),
      dispatch: z.int(),
      kernels: z.array(z.string()),
    }),
  ),
  /** Runs that could not be read. */
  warnings: z.array(warningSchema),
});

/** The runs that a capture holds. */
export type RunList = z.infer<typeof runListSchema>;
