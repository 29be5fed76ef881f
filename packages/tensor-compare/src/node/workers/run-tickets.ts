// Sources and folders hold functions, so a thread gets plain data from which it opens them again.

import type { Entry, Folder, Input, Unreadable } from "@diag/io";
import { diskFolder, fromTicket, type SourceTicket, toTicket } from "@diag/io/node";
import { isInput, type RunSource } from "../../formats/read-run.ts";
import type { NamedTensors } from "../../model/run.ts";
import { type TensorLike, toTensor } from "../../model/tensor-like.ts";

/** A folder on this machine is named by its path, and one in an archive is listed in full. */
type EntryTicket =
  | { readonly disk: string }
  | { readonly name: string; readonly source: SourceTicket; readonly folder?: EntryTicket | undefined }
  | { readonly name: string; readonly path: string; readonly entries: readonly EntryTicket[] }
  | { readonly unreadable: Unreadable };

export type RunTicket = EntryTicket | { readonly tensors: NamedTensors };

export function runToTicket(run: RunSource): RunTicket {
  return isInput(run) ? ticketOf(run, new Set()) : { tensors: plainTensors(run) };
}

/** A runtime's tensor keeps its data behind getters, which no thread would receive. */
function plainTensors(run: NamedTensors): NamedTensors {
  const named: [string, TensorLike][] = Symbol.iterator in run ? [...run] : Object.entries(run);
  return new Map(named.map(([name, tensor]) => [name, toTensor(tensor, name)]));
}

export function runFromTicket(ticket: RunTicket): RunSource {
  return "tensors" in ticket ? ticket.tensors : (entryOf(ticket) as Input);
}

function ticketOf(entry: Entry & { readonly folder?: Folder }, above: ReadonlySet<string>): EntryTicket {
  const { name, path, folder } = entry;
  if (entry.kind === "unreadable") return { unreadable: entry };
  if (entry.kind === "file") return { name, source: toTicket(entry), folder: folder && ticketOf(folder, above) };
  if (entry.place) return { disk: entry.place.file };
  // A link may lead back to a folder above.
  const inside = above.has(entry.identity()) ? [] : entry.list();
  const chain = new Set([...above, entry.identity()]);
  return { name, path, entries: inside.map((inner) => ticketOf(inner, chain)) };
}

function entryOf(ticket: EntryTicket): Entry {
  if ("disk" in ticket) return diskFolder(ticket.disk);
  if ("unreadable" in ticket) return ticket.unreadable;
  const { name } = ticket;
  if ("source" in ticket)
    return { ...fromTicket(ticket.source), name, ...(ticket.folder && { folder: entryOf(ticket.folder) }) };
  const entries = ticket.entries.map(entryOf);
  return {
    kind: "folder",
    name,
    path: ticket.path,
    list: () => entries,
    get: (wanted) => entries.find((entry) => entry.name === wanted),
    identity: () => `${ticket.path}/`,
  };
}
