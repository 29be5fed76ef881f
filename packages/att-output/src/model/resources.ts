import * as z from "zod";

const needsSchema = z.object({
  /** The accumulation registers included. */
  vgprs: z.int(),
  sgprs: z.int(),
  /** For each workgroup, without what a launch adds unless the `launch` is known. */
  ldsBytes: z.int(),
  /** For each lane. */
  scratchBytes: z.int(),
  spilledVgprs: z.int(),
  spilledSgprs: z.int(),
  /** The largest that the kernel was compiled for, unless it requires one or the `launch` is known. */
  workgroupSize: z.int(),
  lanes: z.int(),
});

export const resourcesSchema = z.object({
  /** From the code object's metadata note. `null` without it. */
  needs: needsSchema.nullable(),
  /** The vector registers that the code names, which the kernel has at least. */
  namedVgprs: z.int(),
  /** The most waves that one SIMD held at once. */
  peakWaves: z.int(),
  /** Whether a wave started only after another had ended. `null` with no occupancy records. */
  wavesQueued: z.boolean().nullable(),
  /** The most compute units that got waves on one shader engine. */
  unitsPerEngine: z.int(),
  limit: z.enum(["vgprs", "sgprs", "lds", "wave_slots", "grid", "unknown"]),
  /** How many registers or bytes of LDS would have to go for one more wave on each SIMD, or workgroup if that has more. */
  excess: z.int().nullable(),
  sentence: z.string(),
});

export const launchSchema = z.object({
  nanoseconds: z.number().nullable(),
  /** In work-items. */
  gridSize: z.number().nullable(),
  workgroupSize: z.number().nullable(),
  /** For each workgroup. */
  ldsBytes: z.number().nullable(),
  counters: z.record(z.string(), z.number()),
});

export type Launch = z.infer<typeof launchSchema>;
export type KernelNeeds = z.infer<typeof needsSchema>;
export type Resources = z.infer<typeof resourcesSchema>;
