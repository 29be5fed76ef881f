import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { DiagError, fileError } from "@diag/calls";

/** The limit on a JSON file, and on a line of a record stream. */
export const MAX_JSON_BYTES = 2 ** 30;

/** A regular file that is open for reading. */
export class OpenFile {
  readonly path: string;
  readonly size: number;
  readonly #descriptor: number;

  constructor(path: string) {
    this.path = path;
    try {
      // Without O_NONBLOCK, opening a named pipe would wait for a writer.
      this.#descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    } catch (error) {
      throw fileError(path, error);
    }
    const stats = fstatSync(this.#descriptor);
    this.size = stats.size;
    if (stats.isFile()) return;
    this.close();
    throw new DiagError("not_a_file", `${path}: not a regular file`);
  }

  /** Fills as much of `buffer` as the file allows, and returns that part. */
  read(buffer: Buffer, position: number): Buffer {
    try {
      return buffer.subarray(0, readSync(this.#descriptor, buffer, 0, buffer.length, position));
    } catch (error) {
      throw fileError(this.path, error);
    }
  }

  close(): void {
    closeSync(this.#descriptor);
  }
}

export function readHead(path: string, length: number): Buffer {
  const file = new OpenFile(path);
  try {
    return file.read(Buffer.alloc(length), 0);
  } finally {
    file.close();
  }
}

/** Reads whole files into one buffer, so that thousands of them leave no garbage. */
export class WholeFileReader {
  #buffer = Buffer.alloc(0);

  /** The bytes are valid until the next call. */
  read(path: string): Buffer {
    const file = new OpenFile(path);
    try {
      if (file.size > MAX_JSON_BYTES) throw new DiagError("too_large", `${path}: larger than the limit of 1 GiB`);
      if (file.size > this.#buffer.length)
        this.#buffer = Buffer.allocUnsafeSlow(Math.max(file.size, Math.ceil(1.25 * this.#buffer.length)));
      return file.read(this.#buffer.subarray(0, file.size), 0);
    } finally {
      file.close();
    }
  }
}
