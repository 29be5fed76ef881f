// Writes TensorBoard's formats, for the tests of their readers.
import { maskedCrc } from "../src/formats/tensorboard/event-file.ts";

const varint = (value) => (value < 128 ? [value] : [(value % 128) + 128, ...varint(Math.floor(value / 128))]);
const fixed = (array) => Buffer.from(array.buffer);

export const integer = (field, value) => Buffer.from([...varint(field * 8), ...varint(value)]);
export const float = (field, value) => Buffer.concat([Buffer.from([field * 8 + 5]), fixed(Float32Array.of(value))]);
export function nested(field, ...parts) {
  const content = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([Buffer.from([...varint(field * 8 + 2), ...varint(content.length)]), content]);
}

export const event = (step, tag, ...fields) =>
  Buffer.concat([integer(2, step), nested(5, nested(1, nested(1, tag), ...fields))]);
export const plugin = (name) => nested(9, nested(1, nested(1, name)));
export const strings = (...all) => nested(8, integer(1, 7), ...all.map((one) => nested(8, one)));

export function eventFile(...payloads) {
  const checked = (bytes) => [bytes, fixed(Uint32Array.of(maskedCrc(bytes)))];
  return Buffer.concat(
    payloads.flatMap((payload) => [...checked(fixed(BigUint64Array.of(BigInt(payload.length)))), ...checked(payload)]),
  );
}
