import { bytesOfAsset } from "@diag/assets";
import asset from "@diag/assets/embedded/att-output";

// Node's types leave this global out.
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new <Exports>(module: object, imports: object) => { exports: Exports };
};

export interface WasmMemory {
  readonly memory: { readonly buffer: ArrayBuffer; grow(pages: number): void };
}

const modules = new Map<string, object>();

/** The exports of a new instance of `wasm/<name>.wat`. */
export function instantiate<Exports extends WasmMemory>(name: string, imports: object = {}): Exports {
  const module = modules.get(name) ?? new WebAssembly.Module(bytesOfAsset(asset(`${name}.wasm`)));
  modules.set(name, module);
  return new WebAssembly.Instance<Exports>(module, imports).exports;
}
