import * as z from "zod";

const spreadSchema = z.object({
  /** How many waves were measured. With none, all the rest is 0. */
  count: z.int(),
  /** The mean, in cycles. */
  mean: z.number(),
  /** The standard deviation between waves, in cycles. */
  deviation: z.number(),
  /** The least of any wave, in cycles. */
  min: z.number(),
  /** The median wave's, in cycles. */
  median: z.number(),
  /** The 90th percentile, in cycles. */
  p90: z.number(),
  /** The most of any wave, in cycles. */
  max: z.number(),
});

const waveSpanSchema = z.object({
  /** The number of its shader engine. */
  se: z.int(),
  /** The number of its compute unit on that engine. */
  cu: z.int(),
  /** The number of its SIMD in that unit. */
  simd: z.int(),
  /** The number of its wave slot on that SIMD. */
  slot: z.int(),
  /** When it started, in shader cycles with its engine's shift added. */
  begin: z.number(),
  /** When it ended, in cycles on the same scale. */
  end: z.number(),
});

/** Times are in shader cycles, with each shader engine's shift added. */
export const shapeSchema = z.object({
  /** How the shader engines' clocks relate. */
  clock: z.object({
    /** False when several shader engines had waves, and no realtime samples relate their clocks. */
    isAligned: z.boolean(),
    /** What puts each engine's times on one scale. Empty where nothing was shifted. */
    shifts: z.array(
      z.object({
        /** The number of the shader engine. */
        se: z.int(),
        /** The cycles that are added to its times. */
        cycles: z.number(),
      }),
    ),
    /** The shader clock's rate, which is its MHz. Null without realtime samples to measure it by. */
    cyclesPerMicrosecond: z.number().nullable(),
  }),
  /**
   * Of all waves on the traced shader engines, whether or not their instructions were traced. Without occupancy
   * records, of the traced waves.
   */
  occupancy: z.object({
    /** How many waves started. */
    launchedWaves: z.int(),
    /** How many compute units they ran on. */
    computeUnits: z.int(),
    /** When the first started, in shader cycles with its engine's shift added. */
    begin: z.number(),
    /** When the last ended, in cycles on the same scale. */
    end: z.number(),
    /**
     * The cycles from the first start to the last end; on unaligned clocks, the longest engine's. Null without
     * occupancy records, and absent from older releases' documents.
     */
    span: z.number().nullable().optional(),
    /** The mean number of resident waves from `begin` to `end`. */
    meanWaves: z.number(),
    /** The mean number of resident waves in each of equal steps from `begin` to `end`. */
    waves: z.array(z.number()),
  }),
  /** Of the waves whose instructions were traced. */
  traced: z.object({
    /** How many SIMDs they ran on. */
    simds: z.int(),
    /** How many compute units they ran on. */
    computeUnits: z.int(),
    /** The mean number of resident waves on a traced SIMD, while it has any. */
    wavesPerSimd: z.number(),
    /**
     * The cycles in which any traced wave was resident, on the engine that has the most. Absent from older releases'
     * documents.
     */
    span: z.number().optional(),
    /** The cycles from a wave's start to its end. */
    lifetime: spreadSchema,
    /** The cycles of a wave that no other work hid. */
    exposed: spreadSchema,
    /** All lifetimes over all instructions, in cycles for each instruction. */
    cyclesPerInstruction: spreadSchema.pick({ count: true, mean: true, deviation: true }),
  }),
  /**
   * The cycles from a wave's start to its end: of all launched waves, or of the traced ones without occupancy records.
   */
  lifetime: spreadSchema,
  /** Waves that lived far longer than most, the longest first. */
  stragglers: z.array(waveSpanSchema),
  /** What the traced waves spent their time on. */
  states: z.object({
    /** The share of it before a wave's first instruction, from 0 to 1. */
    idle: z.number(),
    /** The share of it in running instructions, from 0 to 1. */
    exec: z.number(),
    /** The share of it in wait instructions, from 0 to 1. */
    wait: z.number(),
    /** The share of it in which an instruction could not issue, from 0 to 1. */
    stall: z.number(),
  }),
  /** How busy each pipe was while a traced SIMD had waves. */
  pipes: z.object({
    /** The share of that time with MFMA or WMMA work, from 0 to 1. */
    matrix: z.number(),
    /** The share of that time with vector ALU work, from 0 to 1. */
    vector: z.number(),
    /** The share of that time in issuing memory and LDS instructions, from 0 to 1. */
    memory: z.number(),
    /** The share of that time with scalar work, from 0 to 1. */
    scalar: z.number(),
  }),
  /** Each branch instruction that a traced wave ran. */
  branches: z.array(
    z.object({
      /** The row's id in `code.json`. */
      line: z.int(),
      /** How many times it ran. */
      hits: z.int(),
      /** How many times it jumped. */
      taken: z.int(),
      /** `taken / hits`, from 0 to 1. */
      takenShare: z.number(),
    }),
  ),
  /** All barrier instructions together. */
  barriers: z.object({
    /** How many times they ran. */
    hits: z.int(),
    /** Their latency and idle cycles, summed over the traced waves. */
    cycles: z.number(),
    /** Those cycles over the traced waves' lifetimes, from 0 to 1. */
    shareOfWaveTime: z.number(),
  }),
});

export type Shape = z.infer<typeof shapeSchema>;
export type Spread = z.infer<typeof spreadSchema>;
export type WaveSpan = z.infer<typeof waveSpanSchema>;
