import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { DiagError, fileError } from "@diag/errors";
import type { ByteSource } from "./byte-source.ts";

// One tensor can be spread over thousands of files (ranks times steps), more than a process may hold open.
const MAX_OPEN_FILES = 128;
// Linux reads at most 2 GiB in one call.
const MAX_READ_BYTES = 2 ** 30;
// Headers take many small reads; a file this short serves them all from one.
const SMALL_FILE_BYTES = 2 ** 15;

const openFiles = new Set<FileSource>();

/** A file on disk. It holds a descriptor only while in use, and opens itself again when read after `close`. */
export class FileSource implements ByteSource {
  readonly name: string;
  readonly size: number;
  private descriptor: number | undefined;
  private smallFile: Uint8Array | undefined;

  constructor(path: string) {
    this.name = path;
    const stats = fstatSync(this.open());
    this.size = stats.size;
    if (stats.isFile()) return;
    this.close();
    const found = stats.isDirectory() ? "a folder" : "a pipe or a device";
    throw new DiagError("not_a_file", `${path}: is ${found}, where a file is needed`);
  }

  read(into: Uint8Array, position: number): void {
    if (this.size > SMALL_FILE_BYTES) {
      this.readFromDisk(into, position);
      return;
    }
    this.smallFile ??= this.readFromDisk(Buffer.allocUnsafe(this.size), 0);
    into.set(this.smallFile.subarray(position, position + into.length));
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
    this.smallFile = undefined;
    openFiles.delete(this);
  }

  private readFromDisk(into: Uint8Array, position: number): Uint8Array {
    try {
      for (let done = 0; done < into.length; ) {
        const length = readSync(this.open(), into, done, Math.min(into.length - done, MAX_READ_BYTES), position + done);
        if (length === 0) throw new DiagError("truncated", `${this.name}: the file shrank while it was being read`);
        done += length;
      }
      return into;
    } catch (error) {
      throw fileError(this.name, error);
    }
  }

  private open(): number {
    if (this.descriptor !== undefined) return this.descriptor;
    if (openFiles.size >= MAX_OPEN_FILES) openFiles.values().next().value?.close();
    try {
      // Without O_NONBLOCK, opening a named pipe would wait for a writer.
      this.descriptor = openSync(this.name, constants.O_RDONLY | constants.O_NONBLOCK);
    } catch (error) {
      throw fileError(this.name, error);
    }
    openFiles.add(this);
    return this.descriptor;
  }
}
