// How a tensor was put together. Field names are those of SGLang's report, which carries these records unchanged.
import * as z from "zod";

const integers = z.array(z.number());
const bySide = <Schema extends z.ZodType>(schema: Schema) => z.object({ x: schema, y: schema });

const operationSchema = z.object({
  plan: z.object({
    type: z.enum(["unsharder", "reorderer"]),
    axis: z.string().optional(),
    params: z.object({
      op: z.string(),
      dim_name: z.string().optional(),
      seq_lens_per_rank: integers.optional(),
      cp_size: z.number().optional(),
      seq_lens: integers.optional(),
    }),
    groups: z.array(integers).optional(),
  }),
  snapshot: z.object({ input_shapes: z.array(integers), output_shapes: z.array(integers) }),
});

export const stepTraceSchema = z.object({
  step: z.number(),
  input_object_indices: integers,
  sub_plans: z.array(operationSchema),
});

export const bundleInfoSchema = z.object({
  num_files: z.number(),
  files: z.array(
    z.object({
      shape: integers,
      dtype: z.string(),
      rank: z.number(),
      parallel_info: z.record(z.string(), z.string()).nullable(),
      filename: z.string(),
    }),
  ),
  dims: z.string().nullable(),
});

export const tokenPlanSchema = z.object({
  locators: bySide(z.object({ steps: integers, token_index_in_step: integers })),
  layouts: bySide(z.enum(["t", "bs"])),
});

export const axisPlanSchema = z.object({ pattern: bySide(z.string().nullable()) });

export type Operation = z.infer<typeof operationSchema>;
export type StepTrace = z.infer<typeof stepTraceSchema>;
export type BundleInfo = z.infer<typeof bundleInfoSchema>;
export type AxisPlan = z.infer<typeof axisPlanSchema>;
