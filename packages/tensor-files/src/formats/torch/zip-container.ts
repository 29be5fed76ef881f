// torch.save since PyTorch 1.6: a zip with one top folder, holding `data.pkl` and a `data/<key>` per storage.
// Source: https://github.com/pytorch/pytorch/blob/main/torch/serialization.py
import { DiagError } from "@diag/calls";
import { type Bytes, hasMagic, readRange } from "@diag/io";
import { readPickle } from "@diag/pickle";
import type { ZipEntries } from "../../bytes/zip.ts";
import type { SavedValue } from "../../model/saved-value.ts";
import { type FileFormat, firstZipEntry } from "../format.ts";
import { interpretPickle, MAX_PICKLE_BYTES } from "./interpret-pickle.ts";

export const TORCH_FILE_NAMES = /\.pth?$|^pytorch_model.*\.bin$/i;
const PICKLE = /^([^/]*\/)?data\.pkl$/;

export const torchZip: FileFormat<"torch"> = {
  id: "torch",
  name: "a torch.save file",
  fileNames: TORCH_FILE_NAMES,
  recognise: (glimpse) => PICKLE.test(firstZipEntry(glimpse)),
  ownsZip: (entries) => torchFolder(entries) !== undefined,
  read: ({ bytes, entries }) => readTorchZip(bytes.name, entries, torchFolder(entries) ?? ""),
};

/** The top folder, with its slash, if the archive is PyTorch's. It is not the file's name, since files get renamed. */
function torchFolder(entries: ZipEntries): string | undefined {
  for (const name of entries.keys()) {
    if (PICKLE.test(name)) return name.slice(0, -"data.pkl".length);
  }
  return undefined;
}

function readTorchZip(path: string, entries: ZipEntries, folder: string): SavedValue {
  if (entries.has(`${folder}constants.pkl`)) {
    throw new DiagError("unsupported", `${path}: is a TorchScript archive; save its state_dict() with torch.save`);
  }
  const open = (name: string): Bytes => {
    const source = entries.get(folder + name)?.();
    if (!source) throw new DiagError("wrong_format", `${path}: the record ${name} is missing`);
    return source;
  };
  const readWhole = (name: string): Uint8Array => {
    const source = open(name);
    if (source.size > MAX_PICKLE_BYTES) throw new DiagError("too_large", `${path}: the record ${name} exceeds 1 GiB`);
    return readRange(source, 0, source.size, name);
  };
  return interpretPickle(readPickle(readWhole("data.pkl"), path).value, {
    name: path,
    bigEndian: entries.has(`${folder}byteorder`) && hasMagic(readWhole("byteorder"), "big"),
    open: ({ key }) => open(`data/${key}`),
  });
}
