export { decodeText, parseJson } from "../text.ts";
export { diskFolder, diskInput, diskSource } from "./disk.ts";
export { findProgram, isProgram } from "./find-program.ts";
export { fromTicket, type SourceTicket, toTicket, withFileOf } from "./hand-over.ts";
export { inputAt, inputsAt, openPaths, withPaths } from "./open-paths.ts";
export { readBytes, readJson, readText, statPath } from "./read-path.ts";
export { NODE_RUNTIME } from "./runtime.ts";
export * from "./write/index.ts";
