export { findProgram, isProgram } from "./find-program.ts";
export { decodeText, parseJson, readBytes, readJson, readText, statPath } from "./read.ts";
export { replaceFile, replaceFolder, writeWhole } from "./write.ts";
