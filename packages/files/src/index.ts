export { findProgram, isProgram } from "./find-program.ts";
export { decodeText, parseJson, readBytes, readJson, readText, statPath } from "./read.ts";
export * from "./write/index.ts";
