// The structs that AMD's decoder library hands to its callback (64-bit little-endian), as record-stream records.
// Source: https://github.com/ROCm/rocm-systems/blob/0136a52bcf0c2974d14f116a963332d06dd89421/projects/rocprof-trace-decoder/include/rocprof_trace_decoder/trace_decoder_types.h

import { type Int64, toInt64 } from "../../model/int64.ts";
import type { TableKind } from "../../model/records.ts";
import { Table } from "../../model/table.ts";
import { Rows, type Writable } from "../write/json-output.ts";

/** Gives the bytes at an address of this process. */
export type Memory = (address: Int64, bytes: number) => DataView;

/** Reads the fields of the struct at `base`. */
class Struct {
  readonly #view: DataView;
  base = 0;

  constructor(view: DataView) {
    this.#view = view;
  }

  u8 = (offset: number): number => this.#view.getUint8(this.base + offset);
  u16 = (offset: number): number => this.#view.getUint16(this.base + offset, true);
  i32 = (offset: number): number => this.#view.getInt32(this.base + offset, true);
  u32 = (offset: number): number => this.#view.getUint32(this.base + offset, true);
  i64 = (offset: number): Int64 => toInt64(this.#view.getBigInt64(this.base + offset, true));
  u64 = (offset: number): Int64 => toInt64(this.#view.getBigUint64(this.base + offset, true));
  /** A pc is an address and then a code object id; records have them the other way round. */
  pc = (offset: number): Int64[] => [this.u64(offset + 8), this.u64(offset)];
}

interface Layout {
  readonly bytes: number;
  /** True when the struct starts with its own size, which a later version may have raised. */
  readonly isSized?: boolean;
  row(struct: Struct, isModern: boolean): Int64[];
}

const RecordType = { gfxip: 0, wave: 3, info: 4, event: 5, frequency: 8 } as const;
const WAVE_BYTES = 64;

const STATE: Layout = { bytes: 8, row: ({ i32 }) => [i32(0), i32(4)] };
const INSTRUCTION: Layout = {
  bytes: 32,
  row: ({ u8, u32, i32, i64, pc }) => [i64(8), u8(0), u32(0) >>> 8, i32(4), ...pc(16)],
};

const TABLES: Readonly<Record<number, Layout & { readonly kind: TableKind }>> = {
  1: {
    kind: "occupancy",
    bytes: 32,
    row({ u8, u32, u64, pc }, isModern) {
      // Before 0.2, all bits but the first are undefined.
      const bits = isModern ? u32(28) : u32(28) & 1;
      const launch = [(bits >> 1) & 7, (bits >> 4) & 0xf, (bits >> 8) & 1, (bits >> 9) & 0x7f, (bits >> 16) & 0x1f];
      return [u64(16), u8(25), u8(26), u8(27), bits & 1, ...pc(0), ...launch];
    },
  },
  2: { kind: "perf", bytes: 24, row: ({ u8, u16, i64 }) => [i64(0), ...[8, 10, 12, 14].map(u16), u8(16), u8(17)] },
  [RecordType.event]: {
    kind: "event",
    bytes: 40,
    isSized: true,
    row: ({ u8, u16, i32, i64, u64 }) => [i64(8), i32(16), u8(20), u8(21), u16(22), u64(24), u64(32)],
  },
  6: { kind: "shaderdata", bytes: 24, row: ({ u8, i64, u64 }) => [i64(0), u64(8), ...[16, 17, 18, 19].map(u8)] },
  7: { kind: "realtime", bytes: 24, row: ({ i64, u64 }) => [i64(0), u64(8)] },
  9: { kind: "other_simd", bytes: 24, isSized: true, row: ({ u8, u16, i64 }) => [i64(8), u16(16), u8(18), u8(19)] },
  10: {
    kind: "dispatch",
    bytes: 80,
    isSized: true,
    row({ u8, u16, i32, u32, i64, u64, pc }) {
      const resourcesAndThreads = [24, 28, 32, 36, 40, 44].map(u32);
      return [i64(8), u8(16), u8(17), u16(18), i32(20), ...resourcesAndThreads, u64(48), u64(56), ...pc(64)];
    },
  },
};

/** `isModern` is true from version 0.2, which fills more fields and gives type 5 its present meaning. */
export function toRecords(type: number, address: Int64, count: number, memory: Memory, isModern: boolean): Writable[] {
  const structAt = (start: Int64, bytes: number): Struct => new Struct(memory(start, bytes));
  const readRows = (layout: Layout, start: Int64, length: number): Rows => {
    if (length === 0) return new Rows([]);
    const stride = layout.isSized ? Math.max(Number(structAt(start, 8).u64(0)), layout.bytes) : layout.bytes;
    const struct = structAt(start, stride * length);
    const table = new Table(layout.row(struct, isModern).length);
    for (; table.length < length; struct.base += stride) table.push(layout.row(struct, isModern));
    return new Rows([table]);
  };

  // The generation is the pointer's own value.
  if (type === RecordType.gfxip) return [{ t: "gfxip", value: address }];
  if (type === RecordType.frequency) return [{ t: "rt_frequency", value: structAt(address, 8).u64(0) }];
  if (count === 0 || (type === RecordType.event && !isModern)) return [];
  if (type === RecordType.info) {
    const { i32 } = structAt(address, 4 * count);
    return [{ t: "info", values: Array.from({ length: count }, (_, index) => i32(4 * index)) }];
  }
  if (type === RecordType.wave) {
    const waves = structAt(address, WAVE_BYTES * count);
    const { u8, i64, u64 } = waves;
    return Array.from({ length: count }, (_, index) => {
      waves.base = WAVE_BYTES * index;
      return {
        ...{
          t: "wave",
          cu: u8(0),
          simd: u8(1),
          wave_id: u8(2),
          contexts: u8(3),
          begin_time: i64(16),
          end_time: i64(24),
        },
        ...(isModern && { dispatcher: u8(4), workgroup_id: u8(5), cluster_id: u8(6) }),
        timeline: readRows(STATE, u64(48), Number(u64(32))),
        instructions: readRows(INSTRUCTION, u64(56), Number(u64(40))),
      };
    });
  }
  const layout = TABLES[type];
  return layout ? [{ t: layout.kind, rows: readRows(layout, address, count) }] : [];
}
