import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { DiagError, fileError, systemCode } from "@diag/calls";
import type { ByteSource } from "./byte-source.ts";

// One tensor can be spread over thousands of files (ranks times steps), more than a process may hold open.
const MAX_OPEN_FILES = 128;
// Linux reads at most 2 GiB in one call.
const MAX_READ_BYTES = 2 ** 30;

const openFiles = new Set<FileSource>();
// Headers take many small reads. The start of the file that was opened last serves them from one.
const head: { bytes: Buffer; length: number; owner?: FileSource | undefined } = {
  bytes: Buffer.alloc(2 ** 14),
  length: 0,
};

/** A file on disk. It holds a descriptor only while in use, and opens itself again when read after `close`. */
export class FileSource implements ByteSource {
  readonly name: string;
  readonly size: number;
  private descriptor: number | undefined;

  constructor(path: string) {
    this.name = path;
    try {
      head.owner = undefined;
      head.length = this.readUpTo(head.bytes, 0);
      head.owner = this;
      // A short file has just told its size, which saves a call for each of thousands.
      this.size = head.length < head.bytes.length ? head.length : fstatSync(this.open()).size;
    } catch (error) {
      this.close();
      throw systemCode(error) === "ESPIPE"
        ? new DiagError("not_a_file", `${path}: is a pipe, where a file is needed`)
        : fileError(path, error);
    }
  }

  read(into: Uint8Array, position: number): void {
    if (head.owner === this && position + into.length <= head.length) {
      head.bytes.copy(into, 0, position, position + into.length);
      return;
    }
    try {
      if (this.readUpTo(into, position) === into.length) return;
    } catch (error) {
      throw fileError(this.name, error);
    }
    throw new DiagError("truncated", `${this.name}: the file shrank while it was being read`);
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
    openFiles.delete(this);
  }

  /** Gives the number of bytes read, which is short only at the end of the file. */
  private readUpTo(into: Uint8Array, position: number): number {
    let done = 0;
    for (let length = -1; length !== 0 && done < into.length; done += length) {
      length = readSync(this.open(), into, done, Math.min(into.length - done, MAX_READ_BYTES), position + done);
    }
    return done;
  }

  private open(): number {
    if (this.descriptor !== undefined) return this.descriptor;
    if (openFiles.size >= MAX_OPEN_FILES) openFiles.values().next().value?.close();
    // Without O_NONBLOCK, opening a named pipe would wait for a writer.
    this.descriptor = openSync(this.name, constants.O_RDONLY | constants.O_NONBLOCK);
    openFiles.add(this);
    return this.descriptor;
  }
}
