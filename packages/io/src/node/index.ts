export { diskFolder, diskInput, diskSource } from "./disk.ts";
export { findProgram, isProgram } from "./find-program.ts";
export { fromTicket, type SourceTicket, toTicket, withFileOf } from "./hand-over.ts";
export { inputAt, inputsAt, openPaths, withPaths } from "./open-paths.ts";
export { NODE_RUNTIME } from "./runtime.ts";
export { statPath } from "./stat-path.ts";
export * from "./write/index.ts";
