import { readFileSync } from "node:fs";
import { assetPath } from "@diag/assets";

// Node's types leave this global out.
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new <Exports>(module: object) => { exports: Exports };
};

export interface WasmMemory {
  readonly memory: { readonly buffer: ArrayBuffer };
}

/** The exports of a new instance of `wasm/<name>.wat`. */
export function instantiate<Exports extends WasmMemory>(name: string): Exports {
  return new WebAssembly.Instance<Exports>(new WebAssembly.Module(readFileSync(assetPath(`att-output/${name}.wasm`))))
    .exports;
}
