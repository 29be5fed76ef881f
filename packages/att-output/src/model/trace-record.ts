/** Integers beyond 2^53 are bigints, or strings of digits. */
type Wide = number | bigint | string;
type Rows<Type extends string, Row> = {
  /** The kind of record, which names the table that its rows belong to. */
  readonly t: Type;
  /** The table's rows. Times are in shader cycles. */
  readonly rows: readonly Readonly<Row>[];
};

/**
 * One record of a decoded trace, and one line of a record stream. An `se` record opens a block for that shader engine.
 * Times are in shader cycles. A pc is a code object id and an address; both are 0 where it is unknown.
 */
export type TraceRecord =
  | {
      /** "se": the records after it are of one shader engine. */
      readonly t: "se";
      /** That engine's number. */
      readonly se: number;
    }
  | {
      /** "gfxip", "rt_frequency" and "version" each give one number. */
      readonly t: "gfxip" | "rt_frequency" | "version";
      /** The GPU's generation, such as 9; the realtime clock's rate, in Hz; or the version of the stream's format. */
      readonly value: number;
    }
  | {
      /** "info": notices of AMD's decoder, such as that data was lost. */
      readonly t: "info";
      /** Their codes, as that decoder numbers them. */
      readonly values: readonly number[];
    }
  | {
      /** "warning": a doubt that arose in decoding. */
      readonly t: "warning";
      /** The kind of doubt. */
      readonly code: string;
      /** What is wrong, for a person. */
      readonly message: string;
    }
  | {
      /** "wave": one traced wave. */
      readonly t: "wave";
      /** The number of its compute unit on the engine. */
      readonly cu: number;
      /** The number of its SIMD in that unit. */
      readonly simd: number;
      /** The number of its wave slot on that SIMD. */
      readonly wave_id: number;
      /** When it started, in shader cycles on its engine's clock. */
      readonly begin_time: number;
      /** When it ended, in cycles on the same clock. */
      readonly end_time: number;
      /** How many context switches it went through. Default: 0. */
      readonly contexts?: number;
      /** The pipe that launched it in bits 0-3, and the micro engine in bits 4-6. Absent where unknown. */
      readonly dispatcher?: number;
      /** The hardware's id for its workgroup. Absent where unknown. */
      readonly workgroup_id?: number;
      /** The hardware's id for its cluster of workgroups. Absent where unknown. */
      readonly cluster_id?: number;
      /** Its states, end to end from `begin_time`: 0 empty, 1 idle, 2 exec, 3 wait, 4 stall. */
      readonly timeline: readonly (readonly [state: number, cycles: number])[];
      /** Each is first tried at `time`, issues at `time + stall` and ends at `time + duration`, all in cycles. */
      readonly instructions: readonly (readonly [
        time: number,
        category: number,
        stall: number,
        duration: number,
        codeObjectId: Wide,
        address: Wide,
      ])[];
    }
  | Rows<
      "occupancy",
      [
        time: number,
        cu: number,
        simd: number,
        slot: number,
        start: number,
        codeObjectId: Wide,
        address: Wide,
        me: number,
        pipe: number,
        isExtended: number,
        workgroupId: number,
        clusterId: number,
      ]
    >
  | Rows<"perf", [time: number, a: number, b: number, c: number, d: number, cu: number, bank: number]>
  | Rows<"shaderdata", [time: number, value: Wide, cu: number, simd: number, slot: number, flags: number]>
  | Rows<"realtime", [shaderClock: number, realtimeClock: Wide]>
  | Rows<"other_simd", [time: number, cycles: number, wgp: number, category: number]>
  | Rows<
      "event",
      [time: number, type: number, me: number, pipe: number, flags: number, payload: Wide, byteOffset: Wide]
    >
  | Rows<
      "dispatch",
      [
        time: number,
        me: number,
        pipe: number,
        userSgprs: number,
        flags: number,
        vgprs: number,
        sgprs: number,
        ldsSize: number,
        threadsX: number,
        threadsY: number,
        threadsZ: number,
        packetAddress: Wide,
        byteOffset: Wide,
        codeObjectId: Wide,
        address: Wide,
      ]
    >;
