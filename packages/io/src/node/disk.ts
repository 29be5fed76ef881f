import {
  closeSync,
  constants,
  type Dirent,
  fstatSync,
  lstatSync,
  openSync,
  readdirSync,
  realpathSync,
  type Stats,
  statSync,
} from "node:fs";
import { basename, join, resolve, sep } from "node:path";
import { DiagError, fileError, systemCode } from "@diag/calls";
import type { OpenBytes } from "../bytes.ts";
import { byName, type Entry, type Folder, type Input, type Source, sourceName } from "../source.ts";
import { NODE_RUNTIME, readUpTo } from "./runtime.ts";

// One tensor can be spread over thousands of files (ranks times steps), more than a process may hold open.
const MAX_OPEN_FILES = 128;

const openFiles = new Set<DiskBytes>();
// Headers take many small reads. The start of the file that was opened last serves them from one.
const head: { bytes: Uint8Array; length: number; owner?: DiskBytes | undefined } = {
  bytes: new Uint8Array(2 ** 14),
  length: 0,
};

/** The file or folder at a path. Throws if there is neither. */
export function diskInput(path: string): Input {
  const stats = naming(path, () => statSync(path));
  if (stats.isDirectory()) return diskFolder(path);
  if (stats.isFile()) return diskSource(path);
  throw new DiagError("not_a_file", `${path}: is ${stats.isFIFO() ? "a pipe" : "a device"}, where a file is needed`);
}

/** The file at a path, which is not touched until it is read. */
export function diskSource(path: string, storedName: string = basename(path)): Source {
  return {
    kind: "file",
    name: sourceName(storedName),
    path,
    place: { file: path },
    openStored: () => new DiskBytes(path),
    stat() {
      const { size, mtimeMs } = naming(path, () => statSync(path));
      return { size, modifiedMs: mtimeMs };
    },
    identity: () => naming(path, () => realpathSync.native(path)),
  };
}

/** The folder at a path. It is listed afresh at each call, so that a reader can follow it as it grows. */
export function diskFolder(path: string): Folder {
  const entryOf = (name: string, found: Dirent | Stats): Entry => {
    const inner = join(path, name);
    const target = found.isSymbolicLink() ? quietly(() => statSync(inner)) : found;
    if (target?.isFile()) return diskSource(inner, name);
    if (target?.isDirectory()) return diskFolder(inner);
    const reason = target ? "is neither a file nor a folder" : "is a link that leads nowhere";
    return { kind: "unreadable", name, path: inner, reason };
  };
  const lookUp = (name: string): Entry | undefined => {
    const inner = join(path, name);
    const found = /[/\0]/.test(name) ? undefined : naming(inner, () => lstatSync(inner, { throwIfNoEntry: false }));
    return found && entryOf(name, found);
  };
  return {
    kind: "folder",
    name: basename(resolve(path)),
    path,
    place: { file: path },
    list: (wants = () => true) =>
      naming(path, () => readdirSync(path, { withFileTypes: true }))
        .filter(({ name }) => wants(name))
        .map((found) => entryOf(found.name, found))
        .sort(byName),
    get: (name) => lookUp(name) ?? lookUp(`${name}.gz`),
    unchecked: (name) => diskSource(join(path, name), name),
    identity: () =>
      join(
        naming(path, () => realpathSync.native(path)),
        sep,
      ),
  };
}

/** It holds a descriptor only while in use, and opens itself again when read after `close`. */
class DiskBytes implements OpenBytes {
  readonly name: string;
  readonly size: number;
  readonly runtime = NODE_RUNTIME;
  #descriptor: number | undefined;

  constructor(path: string) {
    this.name = path;
    try {
      head.owner = undefined;
      head.length = readUpTo(this.#open(), head.bytes, 0);
      head.owner = this;
      // A short file has just told its size, which saves a call for each of thousands.
      this.size = head.length < head.bytes.length ? head.length : fstatSync(this.#open()).size;
    } catch (error) {
      this.close();
      throw systemCode(error) === "ESPIPE"
        ? new DiagError("not_a_file", `${path}: is a pipe, where a file is needed`)
        : fileError(path, error);
    }
  }

  read(into: Uint8Array, position: number): void {
    if (head.owner === this && position + into.length <= head.length) {
      into.set(head.bytes.subarray(position, position + into.length));
    } else if (naming(this.name, () => readUpTo(this.#open(), into, position)) < into.length) {
      throw new DiagError("truncated", `${this.name}: the file shrank while it was being read`);
    }
  }

  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
    openFiles.delete(this);
  }

  #open(): number {
    if (this.#descriptor !== undefined) return this.#descriptor;
    if (openFiles.size >= MAX_OPEN_FILES) openFiles.values().next().value?.close();
    // Without O_NONBLOCK, opening a named pipe would wait for a writer.
    this.#descriptor = openSync(this.name, constants.O_RDONLY | constants.O_NONBLOCK);
    openFiles.add(this);
    return this.#descriptor;
  }
}

function naming<T>(path: string, call: () => T): T {
  try {
    return call();
  } catch (error) {
    throw fileError(path, error);
  }
}

function quietly<T>(call: () => T): T | undefined {
  try {
    return call();
  } catch {
    return undefined;
  }
}
