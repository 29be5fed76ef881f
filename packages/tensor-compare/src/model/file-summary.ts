import { jsonNumberSchema, schemaName, warningSchema } from "@diag/calls";
import { DTYPES, TENSOR_FORMATS } from "@diag/tensor-files";
import * as z from "zod";
import { statisticsSchema } from "./tensor-result.ts";

/** Describes a {@link FileSummary}, which is what `diag tensor show --json` prints. */
export const fileSummarySchema = z.object({
  schema: schemaName("diag.tensor.file", 1),
  path: z.string(),
  format: z.enum([...TENSOR_FORMATS, "checkpoint", "folder"]),
  tensors: z.array(
    z.object({
      /** The keys that lead to it, joined by dots. Empty where the file holds a bare tensor. In a folder,
       * the file's name comes first. */
      name: z.string(),
      dtype: z.enum(DTYPES),
      shape: z.array(z.number()),
      statistics: statisticsSchema,
      /** The first values in row-major order. A complex number takes two places. */
      firstValues: z.array(jsonNumberSchema),
    }),
  ),
  /** What is no tensor, as Python would print it. */
  values: z.array(z.object({ name: z.string(), type: z.string(), value: z.string() })),
  /** One for each tensor of a kind that cannot be read, and one if the tensors are shards. */
  warnings: z.array(warningSchema),
});

/** What one file holds. */
export type FileSummary = z.infer<typeof fileSummarySchema>;
