import { jsonNumberSchema, schemaName, warningSchema } from "@diag/calls";
import { DTYPES, TENSOR_FORMATS } from "@diag/tensor-files";
import * as z from "zod";
import { statisticsSchema } from "./tensor-result.ts";

/** Describes a {@link FileSummary}, which is what `diag tensor show --json` prints. */
export const fileSummarySchema = z.object({
  /** The document's format and its version. */
  schema: schemaName("diag.tensor.file", 1),
  /** The file or folder that was read. */
  path: z.string(),
  /** The file's format; "checkpoint" for a sharded checkpoint's index. */
  format: z.enum([...TENSOR_FORMATS, "checkpoint", "folder"]),
  /** Every tensor that could be read. */
  tensors: z.array(
    z.object({
      /**
       * The keys that lead to it, joined by dots. Empty where the file holds a bare tensor. In a folder, the file's
       * name comes first.
       */
      name: z.string(),
      /** The type of its elements, by PyTorch's name. */
      dtype: z.enum(DTYPES),
      /** The length of each dim, in elements. */
      shape: z.array(z.number()),
      /** Of its finite values, with a count of the others. */
      statistics: statisticsSchema,
      /** Up to eight values in row-major order. A complex number takes two places. */
      firstValues: z.array(jsonNumberSchema),
    }),
  ),
  /** What is no tensor, as Python would print it. */
  values: z.array(
    z.object({
      /** The keys that lead to it, joined by dots. */
      name: z.string(),
      /** Its Python type. */
      type: z.string(),
      /** Its Python repr, cut at 10,000 characters. */
      value: z.string(),
    }),
  ),
  /** One for each tensor of a kind that cannot be read, and one if the tensors are shards. */
  warnings: z.array(warningSchema),
});

/** What one file holds. */
export type FileSummary = z.infer<typeof fileSummarySchema>;
