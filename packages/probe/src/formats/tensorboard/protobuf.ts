// Protobuf's wire format: each field is a varint tag (number << 3 | type), then a varint (type 0), eight bytes (1),
// a length and that many bytes (2), or four bytes (5).

import { DiagError } from "@diag/calls";
import { concatBytes, decodeText } from "@diag/io";
import { getOrSet } from "@diag/stats";

const FIXED_BYTES: Readonly<Record<number, number>> = { 1: 8, 5: 4 };

/** One message's fields, read by number. A field that is absent or of another type gives nothing. */
export class Message {
  readonly #fields = new Map<number, (bigint | Uint8Array)[]>();

  constructor(bytes: Uint8Array) {
    let offset = 0;
    const varint = (): bigint => {
      let value = 0n;
      for (let shift = 0n; shift < 70n && offset < bytes.length; shift += 7n) {
        const byte = Number(bytes[offset++]);
        value |= BigInt(byte & 0x7f) << shift;
        if (byte < 0x80) return value;
      }
      throw malformed();
    };
    const take = (length: number | undefined): Uint8Array => {
      if (length === undefined || offset + length > bytes.length) throw malformed();
      offset += length;
      return bytes.subarray(offset - length, offset);
    };
    while (offset < bytes.length) {
      const tag = varint();
      const [number, type] = [Number(tag >> 3n), Number(tag & 7n)];
      const value = type === 0 ? varint() : take(type === 2 ? Number(varint()) : FIXED_BYTES[type]);
      getOrSet(this.#fields, number, () => []).push(value);
    }
  }

  integer(field: number): number | undefined {
    const value = this.#fields.get(field)?.findLast((one) => typeof one === "bigint");
    return value === undefined ? undefined : Number(BigInt.asIntN(64, value));
  }

  allBytes(field: number): Uint8Array[] {
    return this.#fields.get(field)?.filter((one) => typeof one !== "bigint") ?? [];
  }

  text(field: number): string | undefined {
    return this.texts(field).at(-1);
  }

  texts(field: number): string[] {
    return this.allBytes(field).map(decodeText);
  }

  messages(field: number): Message[] {
    return this.allBytes(field).map((bytes) => new Message(bytes));
  }

  /** Floats of 4 bytes or doubles of 8, packed or not. */
  floats(field: number, width: 4 | 8): number[] {
    const bytes = new DataView(concatBytes(this.allBytes(field)).buffer);
    const read = (index: number): number =>
      width === 4 ? bytes.getFloat32(index * 4, true) : bytes.getFloat64(index * 8, true);
    return Array.from({ length: Math.floor(bytes.byteLength / width) }, (_, index) => read(index));
  }
}

function malformed(): DiagError {
  return new DiagError("wrong_format", "an event is not valid protobuf");
}
