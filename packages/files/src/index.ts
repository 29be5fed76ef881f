export { findProgram, isProgram } from "./find-program.ts";
export { decodeText, parseJson, readBytes, readJson, readText, statPath } from "./read.ts";
export { makeFolder, replaceFile, replaceFolder, writeWhole } from "./write.ts";
