// A torch.distributed.checkpoint folder. `.metadata` is a pickle that gives each key's shape and chunks, and for
// each chunk a range of a `.distcp` file. That range is a whole torch.save of the chunk, or of a value that is no tensor.
// Source: https://github.com/pytorch/pytorch/blob/main/torch/distributed/checkpoint/filesystem.py, and metadata.py
import { DiagError, isDiagError } from "@diag/calls";
import { bytesOf, type Folder, hasMagic, type OpenBytes, openSource, type Source, sliceOf } from "@diag/io";
import { getOrSet, groupBy } from "@diag/stats";
import {
  type Chunk,
  childrenOf,
  fromChunks,
  isDType,
  isSaved,
  openTensorFile,
  readSavedPickle,
  type SavedValue,
} from "@diag/tensor-files";
import { NO_META, type Run } from "../model/run.ts";
import { shardAt } from "./checkpoint-index.ts";
import { flatten } from "./keyed-file.ts";
import type { Layout } from "./layout.ts";
import { plainRun } from "./plain-files.ts";

const MAX_METADATA_BYTES = 2 ** 30;

export const distributedCheckpoint: Layout = {
  name: "a torch.distributed.checkpoint folder",
  recognise: (glimpse) =>
    glimpse.kind === "file" &&
    (glimpse.name.endsWith(".distcp") ||
      (glimpse.name === ".metadata" && hasMagic(glimpse.bytes, "\x80") && glimpse.text.includes("torch.distributed"))),
  read({ folder, files }) {
    const [metadata, data] = [/^\.metadata$/, /\.distcp$/].map((pattern) =>
      files.filter(({ name }) => pattern.test(name)),
    );
    if (!data?.[0]) return undefined;
    if (metadata?.[0]) return { ...readFolder(folder, metadata[0]), alsoRead: data.map(({ path }) => path) };
    const cause = "the save did not finish, or the copy left out hidden files";
    throw new DiagError("not_found", `${folder.path}: has .distcp files, but no .metadata: ${cause}`);
  },
};

function readFolder(folder: Folder, source: Source): Run {
  const metadata = readSavedPickle(bytesOf(source, MAX_METADATA_BYTES), source.path);
  const keys = childrenOf(field(metadata, "state_dict_metadata"));
  if (keys.length === 0) throw new DiagError("wrong_format", `${source.path}: lists no checkpoint's keys`);
  const places = groupBy(childrenOf(field(metadata, "storage_data")), ([index]) => field(index, "fqn"));
  const paths = new Map(childrenOf(field(metadata, "planner_data")));
  const opened = new Map<string, OpenBytes>();

  const load = (place: SavedValue): SavedValue => {
    const [name, start, size] = ["relative_path", "offset", "length"].map((key) => field(place, key));
    if (typeof name !== "string" || typeof start !== "number" || typeof size !== "number" || /[\\/]/.test(name))
      throw new DiagError("wrong_format", `${source.path}: a chunk does not say where in the folder it lies`);
    const file = shardAt(folder, name);
    if (childrenOf(field(place, "transform_descriptors")).length > 0)
      throw new DiagError("unsupported", `${file.path}: was saved through an extension, such as zstd`);
    const bytes = sliceOf(
      getOrSet(opened, name, () => openSource(file)),
      start,
      size,
      "a chunk",
    );
    return openTensorFile({ ...file, openStored: () => ({ ...bytes, close: () => undefined }) }).value;
  };
  const readKey = (key: SavedValue, described: SavedValue): SavedValue => {
    const stored = new Map(places.get(key)?.map(([index, place]) => [String(sizesOf(field(index, "offset"))), place]));
    if (field(described, "chunks") === null) return load(stored.get("") ?? null);
    const chunks = childrenOf(field(described, "chunks")).map(([, chunk]): Chunk => {
      const offsets = sizesOf(field(chunk, "offsets"));
      return { offsets, sizes: sizesOf(field(chunk, "sizes")), load: () => load(stored.get(String(offsets)) ?? null) };
    });
    const type = childrenOf(field(field(described, "properties"), "state"))[0]?.[1];
    const dtype = isSaved(type, "symbol") ? type.text.replace("torch.", "") : "";
    if (!isDType(dtype)) throw new DiagError("unsupported", `${source.path}: ${key} has an unknown dtype`);
    return fromChunks(`${folder.path}: ${key}`, dtype, sizesOf(field(described, "size")), chunks);
  };

  // The planner flattens the state dict. Nesting it again gives the names that a torch.save of it would have.
  const root = new Map<SavedValue, SavedValue>();
  for (const [key, described] of keys) {
    const path = childrenOf(paths.get(key) ?? null).map(([, part]) => part);
    try {
      insert(root, path.length > 0 ? path : [key], readKey(key, described));
    } catch (error) {
      if (!isDiagError(error)) throw error;
      root.set(key, { kind: "unreadable", error });
    }
  }
  const found = flatten(
    { kind: "dict", entries: new Map([...root].map(([key, value]) => [key, withLists(value)])) },
    "",
  );
  const close = (): void => {
    for (const bytes of opened.values()) bytes.close();
  };
  const items = found.map(([key, value]) => ({ key, source, load: () => ({ value, meta: NO_META }) }));
  return plainRun(folder.path, "plain_files", items, false, { release: close, close });
}

function insert(entries: Map<SavedValue, SavedValue>, [key = null, ...rest]: SavedValue[], value: SavedValue): void {
  const known = entries.get(key);
  const inner = isSaved(known, "object") && known.entries instanceof Map ? known.entries : new Map();
  entries.set(key, rest.length === 0 ? value : { kind: "object", className: "", entries: inner });
  if (rest.length > 0) insert(inner, rest, value);
}

/** In the planner's paths, a number is a list's index, and every dict's key is text. */
function withLists(value: SavedValue): SavedValue {
  if (!isSaved(value, "object") || value.className !== "") return value;
  const entries = new Map([...value.entries].map(([key, child]) => [key, withLists(child)]));
  const items = [...entries.keys()].map((_, index) => entries.get(index));
  return items.every((item) => item !== undefined) ? { kind: "list", items } : { kind: "dict", entries };
}

function field(value: SavedValue, name: string): SavedValue {
  return (isSaved(value, "object") ? value.entries.get(name) : undefined) ?? null;
}

function sizesOf(value: SavedValue): number[] {
  return childrenOf(value).map(([, size]) => (typeof size === "number" ? size : NaN));
}
