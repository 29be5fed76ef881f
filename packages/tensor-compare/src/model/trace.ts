// How a tensor was put together. Field names are those of SGLang's report, which carries these records unchanged.
import * as z from "zod";

const integers = z.array(z.number());
const bySide = <Schema extends z.ZodType>(schema: Schema) =>
  z.object({
    /** The baseline's. */
    x: schema,
    /** The target's. */
    y: schema,
  });

const operationSchema = z.object({
  /** What was done. */
  plan: z.object({
    /** "unsharder" joins the ranks' parts, and "reorderer" undoes a zigzag. */
    type: z.enum(["unsharder", "reorderer"]),
    /** The parallel axis that was joined, such as "tp". Absent for a reorderer. */
    axis: z.string().optional(),
    /** How it was done. */
    params: z.object({
      /** "pick", "concat", "cp_thd_concat", "reduce_sum", "zigzag_to_natural" or "zigzag_to_natural_thd". */
      op: z.string(),
      /** The dim that was joined or reordered. Absent for a pick or a sum. */
      dim_name: z.string().optional(),
      /** The tokens of each sequence that one rank holds. Only for "cp_thd_concat". */
      seq_lens_per_rank: integers.optional(),
      /** The number of ranks in the zigzag. Only for a reorderer. */
      cp_size: z.number().optional(),
      /** The tokens in each sequence. Only for "zigzag_to_natural_thd". */
      seq_lens: integers.optional(),
    }),
    /** The indexes of the inputs that make each output. Absent for a reorderer. */
    groups: z.array(integers).optional(),
  }),
  /** The shapes around it. */
  snapshot: z.object({
    /** The shape of each part before, in elements. */
    input_shapes: z.array(integers),
    /** The shape of each part after, in elements. */
    output_shapes: z.array(integers),
  }),
});

export const stepTraceSchema = z.object({
  /** The step's number, as dumped. */
  step: z.number(),
  /** The indexes of its files in the bundle's `files`. */
  input_object_indices: integers,
  /** The operations on them, in order. */
  sub_plans: z.array(operationSchema),
});

export const bundleInfoSchema = z.object({
  /** The length of `files`. */
  num_files: z.number(),
  /** One for each rank and step that was used. */
  files: z.array(
    z.object({
      /** The shape of the file's own part, in elements. */
      shape: integers,
      /** Such as "torch.float32". */
      dtype: z.string(),
      /** The world rank that wrote it. */
      rank: z.number(),
      /** That rank's place on each parallel axis, as text. Null if the dump does not say. */
      parallel_info: z.record(z.string(), z.string()).nullable(),
      /** The file's name, or the tensor's label in a file of many. */
      filename: z.string(),
    }),
  ),
  /** The dims annotation that was used. Null if there is none. */
  dims: z.string().nullable(),
});

export const tokenPlanSchema = z.object({
  /** Where each compared token lies on each side. */
  locators: bySide(
    z.object({
      /** The step of each token. */
      steps: integers,
      /** Its index among that step's tokens, from 0. */
      token_index_in_step: integers,
    }),
  ),
  /** Whether each side's tokens lie in one flat dim, "t", or by batch and sequence, "bs". */
  layouts: bySide(z.enum(["t", "bs"])),
});

export const axisPlanSchema = z.object({
  /** How each side's dims were rearranged, in the manner of einops. Null for a side that was left as it is. */
  pattern: bySide(z.string().nullable()),
});

export type Operation = z.infer<typeof operationSchema>;
export type StepTrace = z.infer<typeof stepTraceSchema>;
export type BundleInfo = z.infer<typeof bundleInfoSchema>;
export type AxisPlan = z.infer<typeof axisPlanSchema>;
