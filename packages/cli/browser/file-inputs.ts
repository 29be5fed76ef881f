// A browser's files as the sources and folders that the cores read. This runs in the worker, which may read at once.
import { type Bytes, type Folder, sourceOver, Tree } from "@diag/io";
import type { Dropped } from "../src/web/messages.ts";

declare const FileReaderSync: new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer };

// Each read costs a round trip to the browser's own process, so small ones are served from the last block.
const BLOCK_BYTES = 2 ** 20;

const reader = new FileReaderSync();
let block: { file: File; start: number; bytes: Uint8Array } | undefined;

function bytesOfFile({ path, file }: Dropped): Bytes {
  return {
    name: path,
    size: file.size,
    read(into, position) {
      const end = position + into.length;
      if (block?.file !== file || position < block.start || end > block.start + block.bytes.length) {
        const part = file.slice(position, Math.max(end, position + BLOCK_BYTES));
        block = { file, start: position, bytes: new Uint8Array(reader.readAsArrayBuffer(part)) };
      }
      into.set(block.bytes.subarray(position - block.start, end - block.start));
    },
  };
}

/** One folder that holds all that was dropped. */
export function folderOf(files: readonly Dropped[]): Folder {
  const tree = new Tree("");
  for (const one of files) tree.add(one.path, sourceOver(bytesOfFile(one), { modifiedMs: one.file.lastModified }));
  return tree.folder();
}
