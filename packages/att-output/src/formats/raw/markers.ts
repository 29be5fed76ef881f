// rocprofv3 tells the trace where it loaded each code object, by writes to a user-data register. Each write is
// a header (opcode in bits 0-7, type in 8-11, data in 12-31), and some have one payload write. A magic word announces
// them, but with a wide engine mask most files lack it.
// Source: https://github.com/ROCm/rocm-systems/blob/7a1363195dc4d83c0c61edf3a822306b616c2adb/projects/rocprof-trace-decoder/include/rocprof_trace_decoder/trace_decoder_instrument.h
import type { Pc } from "../../model/code-index.ts";
import { type Int64, toInt64 } from "../../model/int64.ts";

export const MARKER_REGISTER = 0xc342;
const MAGIC = 0x434f5200;
const Opcode = { codeObject: 4, agentInfo: 6 } as const;
const Field = { commit: 0, sizeLow: 1, addressLow: 2, addressHigh: 3, sizeHigh: 4, idLow: 5, idHigh: 6 } as const;
const FREQUENCY_KHZ = 0;

export interface LoadedRange {
  readonly id: Int64;
  readonly address: number;
  readonly size: number;
}

export class Markers {
  /** Code objects that were loaded before the trace began. Their markers may come after their first use. */
  readonly preloaded: LoadedRange[];
  realtimeHertz: number | undefined;
  readonly #loaded = new Map<Int64, LoadedRange>();
  readonly #fieldsByQueue = new Map<number, number[]>();
  #awaitedField: number | undefined;

  constructor(preloaded: readonly LoadedRange[]) {
    this.preloaded = [...preloaded];
  }

  /** `queue` stands for the micro engine and pipe that wrote the value. */
  write(queue: number, value: number): void {
    if (value === MAGIC) this.#awaitedField = undefined;
    else if (this.#awaitedField !== undefined) {
      this.#takePayload(queue, this.#awaitedField, value);
      this.#awaitedField = undefined;
    } else {
      const [opcode, type, data] = [value & 0xff, (value >>> 8) & 0xf, value >>> 12];
      if (opcode === Opcode.agentInfo && type === FREQUENCY_KHZ) this.realtimeHertz = 1000 * data;
      if (opcode === Opcode.codeObject && data === 0) this.#awaitedField = type;
    }
  }

  resolve(absolute: number): Pc {
    const holds = ({ address, size }: LoadedRange): boolean => absolute >= address && absolute < address + size;
    const range = [...this.#loaded.values()].findLast(holds) ?? this.preloaded.find(holds);
    return { codeObjectId: range?.id ?? 0, address: absolute - (range?.address ?? 0) };
  }

  #takePayload(queue: number, field: number, value: number): void {
    const fields = this.#fieldsByQueue.get(queue) ?? [];
    this.#fieldsByQueue.set(queue, fields);
    fields[field] = value;
    if (field !== Field.commit) return;

    const pair = (high: number, low: number): bigint => (BigInt(fields[high] ?? 0) << 32n) | BigInt(fields[low] ?? 0);
    const id = value >>> 2 || toInt64(pair(Field.idHigh, Field.idLow));
    const [isUnload, isPreloaded] = [value & 1, value & 2];
    this.#loaded.delete(id);
    if (isUnload) return;
    const address = Number(pair(Field.addressHigh, Field.addressLow));
    const range = { id, address, size: Number(pair(Field.sizeHigh, Field.sizeLow)) };
    this.#loaded.set(id, range);
    if (isPreloaded) this.preloaded.push(range);
  }
}
