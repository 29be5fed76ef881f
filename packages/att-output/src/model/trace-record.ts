/** Integers beyond 2^53 are bigints, or strings of digits. */
type Wide = number | bigint | string;
type Rows<Type extends string, Row> = { readonly t: Type; readonly rows: readonly Readonly<Row>[] };

/**
 * One record of a decoded trace, and one line of a record stream. An `se` record opens a block for that shader engine.
 * Times are in shader cycles. A pc is a code object id and an address; both are 0 where it is unknown.
 */
export type TraceRecord =
  | { readonly t: "se"; readonly se: number }
  | { readonly t: "gfxip" | "rt_frequency" | "version"; readonly value: number }
  | { readonly t: "info"; readonly values: readonly number[] }
  | { readonly t: "warning"; readonly code: string; readonly message: string }
  | {
      readonly t: "wave";
      readonly cu: number;
      readonly simd: number;
      readonly wave_id: number;
      readonly begin_time: number;
      readonly end_time: number;
      readonly contexts?: number;
      readonly dispatcher?: number;
      readonly workgroup_id?: number;
      readonly cluster_id?: number;
      readonly timeline: readonly (readonly [state: number, cycles: number])[];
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
