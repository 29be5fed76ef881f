// A source holds functions, so it cannot itself go to another thread or program.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { memoryBytes, readRange } from "../bytes.ts";
import { isGzip } from "../gzip.ts";
import { streamOf } from "../read.ts";
import { type Source, sourceOver } from "../source.ts";
import { diskSource } from "./disk.ts";
import { NODE_RUNTIME, readUpTo } from "./runtime.ts";
import { withScratchFolder } from "./write/scratch.ts";

/** Plain data from which a worker thread opens a source again, while its archive stays open. */
export type SourceTicket = { readonly path: string } & (
  | { readonly file: string }
  | { readonly descriptor: number; readonly start: number; readonly size: number }
  | { readonly bytes: Uint8Array }
);

export function toTicket(source: Source): SourceTicket {
  const { path, place } = source;
  if (place && "file" in place) return { path, file: place.file };
  const descriptor = place?.spill.descriptor;
  if (place && descriptor !== undefined) return { path, descriptor, start: place.start, size: source.stat().size };
  const stored = source.openStored();
  try {
    return { path, bytes: readRange(stored, 0, stored.size, "the file") };
  } finally {
    stored.close();
  }
}

export function fromTicket(ticket: SourceTicket): Source {
  if ("file" in ticket) return diskSource(ticket.file);
  if ("bytes" in ticket) return sourceOver({ ...memoryBytes(ticket.bytes, ticket.path), runtime: NODE_RUNTIME });
  const { path, descriptor, start, size } = ticket;
  const read = (into: Uint8Array, position: number): void => void readUpTo(descriptor, into, start + position);
  return sourceOver({ name: path, size, read, runtime: NODE_RUNTIME });
}

/** Lends `work` the path of a plain file with a source's bytes, for a program to open: its own, or a copy's. */
export async function withFileOf<T>(source: Source, work: (path: string) => Promise<T>): Promise<T> {
  const stored = source.openStored();
  const isPlain = !isGzip(stored);
  stored.close();
  if (isPlain && source.place && "file" in source.place) return work(source.place.file);
  return withScratchFolder("diag-", async (folder) => {
    const copy = join(folder, source.name);
    await writeFile(copy, streamOf(source));
    return work(copy);
  });
}
