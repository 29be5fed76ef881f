// The type of each `@diag/assets/embedded/PACKAGE`, which build.ts writes.
import type { Asset } from "./asset.ts";

/** That package's style, script or WebAssembly module of this name, such as `viewer.js`. */
export default function asset(name: string): Asset;
