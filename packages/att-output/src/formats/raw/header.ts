// The first 8 bytes of a raw trace, little-endian, tell the generation and which compute unit had its instructions traced.
// Source: https://github.com/ROCm/rocm-systems/blob/7a1363195dc4d83c0c61edf3a822306b616c2adb/projects/rocprof-trace-decoder/include/rocprof_trace_decoder/trace_decoder_instrument.h
import { DiagError, isDiagError } from "@diag/calls";
import { type Bytes, memoryBytes } from "@diag/io";
import { bitField, TraceWindow } from "./trace-window.ts";

export const HEADER_BYTES = 8;

export interface Gfx9Header {
  readonly gfxip: 9;
  readonly targetCu: number;
}

export interface RdnaHeader {
  readonly gfxip: 11 | 12;
  readonly targetCu: number;
  readonly targetSimd: number;
  /** The cycles of a double-precision instruction, and the factor by which the slow ones take longer. */
  readonly doubleCycles: number;
  readonly derate: number;
  readonly omitsBarrierWaits: boolean;
}

const UNSUPPORTED_LAYOUTS: Readonly<Record<number, string>> = { 1: "gfx10", 2: "gfx10", 5: "MI400" };

/** On gfx10 and later, a compute unit is a workgroup processor of one of two shader arrays. */
export function rdnaCu(wgp: number, array: number): number {
  return wgp + 128 * array;
}

/** True for the first bytes of a trace of any known generation, and for about one in a thousand other files. */
export function mayBeHeader(head: Uint8Array): boolean {
  try {
    return Boolean(readHeader(memoryBytes(head, "")));
  } catch (error) {
    return isDiagError(error) && error.code === "unsupported";
  }
}

export function readHeader(file: Bytes): Gfx9Header | RdnaHeader {
  const { name: path, size } = file;
  if (size === 0) throw new DiagError("empty_file", `${path}: the file is empty`);
  if (size < HEADER_BYTES) throw new DiagError("truncated", `${path}: too short for the header of a thread trace`);
  const { view } = new TraceWindow(file).load(0);
  const bits = (first: number, last = first): number => bitField(view, first, last - first + 1);

  if ([0, 0x11].includes(bits(0, 12)) && [4, 5, 6].includes(bits(13, 15))) return { gfxip: 9, targetCu: bits(20, 24) };

  const layout = bits(0, 6) === 0b0010001 ? bits(7, 12) : 0;
  if (layout === 3 || layout === 4) {
    return {
      gfxip: layout === 3 ? 11 : 12,
      targetSimd: bits(13, 14),
      targetCu: rdnaCu(bits(15, 17), bits(19)),
      doubleCycles: 2 ** Math.max(bits(28, 30) - 1, 0),
      derate: 2 ** bits(33, 35),
      omitsBarrierWaits: layout === 4 && bits(59) === 1,
    };
  }
  const generation = UNSUPPORTED_LAYOUTS[layout];
  if (generation) {
    const advice = "Use AMD's library, with --decoder amd";
    throw new DiagError("unsupported", `${path}: the built-in decoder does not read ${generation} traces. ${advice}`);
  }
  const cause =
    view.getBigUint64(0) === 0n
      ? "it starts with zeros, as when the GPU never wrote to the trace buffer"
      : "its header is unknown";
  throw new DiagError("wrong_format", `${path}: not a thread trace: ${cause}`);
}
