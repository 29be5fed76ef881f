export {
  type InputsFor,
  type OpenInputs,
  type OpenOptions,
  openArchives,
  withArchives,
} from "./archives/open-archives.ts";
export { type Bytes, concatBytes, memoryBytes, type OpenBytes, piecesOf, readRange, sliceOf } from "./bytes.ts";
export { type Format, formatOf, type Glimpse, glimpseOf, hasMagic, unknownFormat } from "./formats.ts";
export { bytesOf, headOf, jsonOf, openSource, streamOf, textOf, textStreamOf, WholeReader } from "./read.ts";
export { newSpill, type Runtime, type Spill } from "./runtime.ts";
export {
  type Entry,
  type Folder,
  type Input,
  joinPath,
  type Place,
  type Source,
  sourceOver,
  type Unreadable,
} from "./source.ts";
export { decodeText, parseJson } from "./text.ts";
export { memoryFolder, memorySource, Tree } from "./tree.ts";
export { entryAt, fileAt, type Listing, onlyFile, type Skipped, type Walk, walk } from "./walk.ts";
