import { bytesOfAsset } from "@diag/assets";
import asset from "@diag/assets/embedded/tensor-compare";

/** The most values that are decoded at once. */
export const MAX_BLOCK_VALUES = 2 ** 16;
/** The most bytes of one side that are read at once. Pages that are never touched cost nothing. */
export const MAX_CHUNK_BYTES = 2 ** 23;
/** The most rows or columns whose errors are kept one by one; each takes 16 bytes. */
export const MAX_PROFILE_LENGTH = 2 ** 20;
const PAGE_BYTES = 2 ** 16;

/** The functions of wasm/moments.wat.ts. */
interface Kernels {
  sideFloat64(values: number, count: number, shift: number, out: number): void;
  sideBfloat16(values: number, count: number, out: number, ones: -1): void;
  differenceFloat64(x: number, y: number, count: number, out: number): void;
  differenceBfloat16(x: number, y: number, count: number, out: number, ones: -1): void;
  rowFloat64(x: number, y: number, count: number, scale: number, columns: number, out: number): void;
  widenFloat32(values: number, count: number, out: number): void;
  widenBfloat16(values: number, count: number, out: number): void;
}

/** One side's buffers: bytes as they were read, and a block of them as doubles. */
export interface Lane {
  readonly bytes: Uint8Array;
  readonly values: Float64Array;
}

export interface Workspace {
  readonly kernels: Kernels;
  /** Where the kernels store their sums; its address is 0. */
  readonly results: Float64Array;
  readonly x: Lane;
  readonly y: Lane;
  /** Sums by column, valid only within one block. */
  readonly columns: Float64Array;
}

// Node's type declarations leave WebAssembly to the DOM's, which a library does not load.
declare const WebAssembly: {
  Memory: new (limits: { initial: number }) => { buffer: ArrayBuffer };
  Module: new (code: Uint8Array) => object;
  Instance: new (module: object, imports: object) => { exports: Kernels };
};

let shared: Workspace | undefined;

/** The kernels and the one set of buffers that every comparison in this thread streams through. */
export function workspace(): Workspace {
  shared ??= createWorkspace();
  return shared;
}

function createWorkspace(): Workspace {
  const laneBytes = 8 * MAX_BLOCK_VALUES + MAX_CHUNK_BYTES + PAGE_BYTES;
  const columnsAt = PAGE_BYTES + 2 * laneBytes;
  const memory = new WebAssembly.Memory({ initial: 1 + (columnsAt + 8 * MAX_PROFILE_LENGTH) / PAGE_BYTES });
  const module = new WebAssembly.Module(bytesOfAsset(asset("moments.wasm")));
  const laneAt = (address: number): Lane => ({
    values: new Float64Array(memory.buffer, address, MAX_BLOCK_VALUES),
    bytes: new Uint8Array(memory.buffer, address + 8 * MAX_BLOCK_VALUES, MAX_CHUNK_BYTES),
  });
  return {
    kernels: new WebAssembly.Instance(module, { host: { memory } }).exports,
    results: new Float64Array(memory.buffer, 0, 16),
    x: laneAt(PAGE_BYTES),
    y: laneAt(PAGE_BYTES + laneBytes),
    columns: new Float64Array(memory.buffer, columnsAt, MAX_PROFILE_LENGTH),
  };
}
