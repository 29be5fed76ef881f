import type { ReadableStore } from "../../model/store.ts";

const MAX_FILE_BYTES = 256 * 2 ** 20;
// A full log, with the save that filled it.
const ROOM_BYTES = 2 ** 21 + 2 ** 17;

/**
 * The logs that were used last. Its buffers are used again, since hundreds of dead ones would outweigh all else
 * in a check. So the bytes that it gives must be used at once.
 */
export class FileCache {
  maxBytes = 0;
  readonly #store: ReadableStore;
  readonly #files = new Map<string, Uint8Array>();
  #spare: Uint8Array | undefined;

  constructor(store: ReadableStore) {
    this.#store = store;
  }

  async get(path: string): Promise<Uint8Array> {
    const bytes = this.#files.get(path);
    if (!bytes) return this.load(path);
    this.#files.delete(path);
    this.#files.set(path, bytes);
    return bytes;
  }

  async load(path: string): Promise<Uint8Array> {
    const spare = this.#spare ?? new Uint8Array(ROOM_BYTES);
    this.#spare = undefined;
    const read = await this.#store.read(path, MAX_FILE_BYTES, spare);
    const bytes = read.length < ROOM_BYTES / 2 ? Uint8Array.from(read) : read;
    if (bytes.buffer !== spare.buffer) this.#spare = spare;

    this.#files.delete(path);
    let room = this.maxBytes;
    for (const [other, { buffer }] of [...this.#files].reverse()) {
      room -= buffer.byteLength;
      if (room >= 0) continue;
      this.#files.delete(other);
      if (buffer.byteLength === ROOM_BYTES) this.#spare = new Uint8Array(buffer);
    }
    this.#files.set(path, bytes);
    return bytes;
  }
}
