import * as z from "zod";

const needsSchema = z.object({
  /** Vector registers for each lane, the accumulation registers included. */
  vgprs: z.int(),
  /** Scalar registers for each wave. */
  sgprs: z.int(),
  /** Bytes of LDS for each workgroup, without what a launch adds unless the `launch` is known. */
  ldsBytes: z.int(),
  /** Bytes of scratch memory for each lane. */
  scratchBytes: z.int(),
  /** How many vector registers the compiler spilled. */
  spilledVgprs: z.int(),
  /** How many scalar registers the compiler spilled. */
  spilledSgprs: z.int(),
  /** In work-items: the largest that the kernel was compiled for, unless it requires one or the `launch` is known. */
  workgroupSize: z.int(),
  /** Work-items in a wave: 32 or 64. */
  lanes: z.int(),
});

export const resourcesSchema = z.object({
  /** From the code object's metadata note. `null` without it. */
  needs: needsSchema.nullable(),
  /** How many vector registers the code names, which the kernel has at least. */
  namedVgprs: z.int(),
  /** The most waves that one SIMD held at once. */
  peakWaves: z.int(),
  /** Whether a wave started only after another had ended. `null` where the occupancy records cannot tell. */
  wavesQueued: z.boolean().nullable(),
  /** The most compute units that got waves on one shader engine. */
  unitsPerEngine: z.int(),
  /** What keeps a SIMD from holding more waves. "grid": there were no more to run. */
  limit: z.enum(["vgprs", "sgprs", "lds", "wave_slots", "grid", "unknown"]),
  /**
   * How many registers or bytes of LDS would have to go for one more wave on each SIMD, or workgroup if that has more.
   * Null for any other `limit`.
   */
  excess: z.int().nullable(),
  /** The limit and its reason, for a person. */
  sentence: z.string(),
});

export const launchSchema = z.object({
  /** From the dispatch's start to its end, in ns. Null without timestamps. */
  nanoseconds: z.number().nullable(),
  /** Work-items in the whole grid. Null if the CSV does not say. */
  gridSize: z.number().nullable(),
  /** Work-items in a workgroup. Null if the CSV does not say. */
  workgroupSize: z.number().nullable(),
  /** Bytes of LDS for each workgroup. Null if the CSV does not say. */
  ldsBytes: z.number().nullable(),
  /** Each hardware counter's sum over the dispatch, by name, in that counter's own unit. */
  counters: z.record(z.string(), z.number()),
});

export type Launch = z.infer<typeof launchSchema>;
export type KernelNeeds = z.infer<typeof needsSchema>;
export type Resources = z.infer<typeof resourcesSchema>;
