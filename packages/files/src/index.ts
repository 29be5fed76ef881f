export { decodeText, parseJson, readBytes, readJson, readText, statPath } from "./read.ts";
export { replaceFile, replaceFolder, writeWhole } from "./write.ts";
