// A zip of npy files, each named `<key>.npy`.
// Source: https://numpy.org/doc/stable/reference/generated/numpy.lib.format.html
import { isDiagError } from "@diag/calls";
import type { SavedValue } from "../model/saved-value.ts";
import { type FileFormat, firstZipEntry } from "./format.ts";
import { readNpy } from "./npy.ts";

export const npz: FileFormat<"npz"> = {
  id: "npz",
  name: "an npz file",
  fileNames: /\.npz$/i,
  recognise: (glimpse) => firstZipEntry(glimpse).endsWith(".npy"),
  ownsZip: (entries) => entries.size === 0 || [...entries.keys()].some((name) => name.endsWith(".npy")),
  read({ entries }) {
    const arrays = new Map<SavedValue, SavedValue>();
    for (const [name, open] of entries) {
      if (!name.endsWith(".npy")) continue;
      try {
        arrays.set(name.slice(0, -".npy".length), readNpy(open()));
      } catch (error) {
        if (!isDiagError(error)) throw error;
        arrays.set(name.slice(0, -".npy".length), { kind: "unreadable", error });
      }
    }
    return { kind: "dict", entries: arrays };
  },
};
