import * as z from "zod";

const spreadSchema = z.object({
  count: z.int(),
  mean: z.number(),
  deviation: z.number(),
  min: z.number(),
  median: z.number(),
  p90: z.number(),
  max: z.number(),
});

const waveSpanSchema = z.object({
  se: z.int(),
  cu: z.int(),
  simd: z.int(),
  slot: z.int(),
  begin: z.number(),
  end: z.number(),
});

/** Times are in shader cycles, with each shader engine's shift added. */
export const shapeSchema = z.object({
  clock: z.object({
    /** False when several shader engines had waves, and no realtime samples relate their clocks. */
    isAligned: z.boolean(),
    shifts: z.array(z.object({ se: z.int(), cycles: z.number() })),
    cyclesPerMicrosecond: z.number().nullable(),
  }),
  /** Of all waves on the traced shader engines, whether or not their instructions were traced. */
  occupancy: z.object({
    launchedWaves: z.int(),
    computeUnits: z.int(),
    begin: z.number(),
    end: z.number(),
    /** From the first start to the last end; on unaligned clocks, the longest engine's. `null` with no occupancy. */
    span: z.number().nullable().optional(),
    meanWaves: z.number(),
    /** The mean number of resident waves in each of equal steps from `begin` to `end`. */
    waves: z.array(z.number()),
  }),
  traced: z.object({
    simds: z.int(),
    computeUnits: z.int(),
    /** Resident waves on a traced SIMD, while it has any. */
    wavesPerSimd: z.number(),
    /** The cycles in which any traced wave was resident, on the engine that has the most. */
    span: z.number().optional(),
    lifetime: spreadSchema,
    exposed: spreadSchema,
    /** All lifetimes over all instructions. */
    cyclesPerInstruction: spreadSchema.pick({ count: true, mean: true, deviation: true }),
  }),
  /** Of all launched waves, or of the traced ones where there is no occupancy. */
  lifetime: spreadSchema,
  /** Waves that lived far longer than most, the longest first. */
  stragglers: z.array(waveSpanSchema),
  /** Shares of the traced waves' time. */
  states: z.object({ idle: z.number(), exec: z.number(), wait: z.number(), stall: z.number() }),
  /** Shares of the time in which a traced SIMD had waves. */
  pipes: z.object({ matrix: z.number(), vector: z.number(), memory: z.number(), scalar: z.number() }),
  branches: z.array(z.object({ line: z.int(), hits: z.int(), taken: z.int(), takenShare: z.number() })),
  barriers: z.object({ hits: z.int(), cycles: z.number(), shareOfWaveTime: z.number() }),
});

export type Shape = z.infer<typeof shapeSchema>;
export type Spread = z.infer<typeof spreadSchema>;
export type WaveSpan = z.infer<typeof waveSpanSchema>;
