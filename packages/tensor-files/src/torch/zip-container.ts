// torch.save since PyTorch 1.6: a zip with one top folder, holding `data.pkl` and a `data/<key>` per storage.
import { DiagError } from "@diag/calls";
import { readPickle } from "@diag/pickle";
import { type ByteSource, readRange } from "../bytes/byte-source.ts";
import type { SavedValue } from "../saved-value.ts";
import type { ZipEntries } from "../zip.ts";
import { interpretPickle, MAX_PICKLE_BYTES } from "./interpret-pickle.ts";

/** The top folder, with its slash, if the archive is PyTorch's. It is not the file's name, since files get renamed. */
export function torchFolder(entries: ZipEntries): string | undefined {
  for (const name of entries.keys()) {
    if (/^([^/]*\/)?data\.pkl$/.test(name)) return name.slice(0, -"data.pkl".length);
  }
  return undefined;
}

export function readTorchZip(path: string, entries: ZipEntries, folder: string): SavedValue {
  if (entries.has(`${folder}constants.pkl`)) {
    throw new DiagError("unsupported", `${path}: is a TorchScript archive; save its state_dict() with torch.save`);
  }
  const open = (name: string): ByteSource => {
    const source = entries.get(folder + name)?.();
    if (!source) throw new DiagError("wrong_format", `${path}: the record ${name} is missing`);
    return source;
  };
  const readWhole = (name: string): Buffer => {
    const source = open(name);
    if (source.size > MAX_PICKLE_BYTES) throw new DiagError("too_large", `${path}: the record ${name} exceeds 1 GiB`);
    return readRange(source, 0, source.size, name);
  };
  return interpretPickle(readPickle(readWhole("data.pkl"), path).value, {
    name: path,
    bigEndian: entries.has(`${folder}byteorder`) && readWhole("byteorder").toString("latin1") === "big",
    open: ({ key }) => open(`data/${key}`),
  });
}
