import { DiagError, isDiagError } from "@diag/calls";
import { groupBy } from "@diag/stats";
import { elementCount, isSaved, type SavedValue, type StoredTensor, unreadableIn } from "@diag/tensor-files";
import { formatRanges } from "@diag/terminal";
import { AXES, type DimsSpec, parseDims } from "../../model/dims.ts";
import type { Entry, Meta } from "../../model/run.ts";

export interface LoadedFile<Value = SavedValue> {
  readonly entry: Entry;
  readonly value: Value;
  readonly meta: Meta;
}

export type TensorFile = LoadedFile<StoredTensor>;

/** One side of a bundle, with its headers read. */
export interface LoadedSide {
  readonly files: readonly LoadedFile[];
  /** Why each of the other files could not be read. */
  readonly damage: readonly DiagError[];
  /** The override, else the first file's. */
  readonly dims: string | undefined;
}

export function loadSide(entries: readonly Entry[], override: string | undefined): LoadedSide {
  const files: LoadedFile[] = [];
  const damage: DiagError[] = [];
  for (const entry of entries) {
    try {
      const { value, meta } = entry.load();
      const [unreadable] = unreadableIn(value);
      if (unreadable) damage.push(unreadable);
      else files.push({ entry, value, meta });
    } catch (error) {
      if (!isDiagError(error)) throw error;
      damage.push(error);
    }
  }
  return { files: placeInMesh(files), damage, dims: override ?? files[0]?.meta.dims };
}

/**
 * A DTensor's mesh replaces the axes that the dump names. Where it spans only some of the ranks, as that of a norm
 * under FSDP with tensor parallelism does, the others hold copies.
 */
export function placeInMesh(files: readonly LoadedFile[]): readonly LoadedFile[] {
  const shards = files.filter(isTensorFile).filter(({ value }) => value.shard);
  if (shards.length < files.length) return files;
  const places = [
    ...groupBy(shards, ({ entry, value }) => `${entry.step} ${value.shard?.axes.map(({ rank }) => rank)}`),
  ];
  const size = Math.max(...places.map(([, copies]) => copies.length));
  return places.flatMap(([, copies]) =>
    copies.map((file, rank) => {
      const { value, meta } = file;
      if (!value.shard) return file;
      const copy = { name: "copy", rank, size, placement: { kind: "replicate" as const } };
      const axes = [...(size > 1 ? [copy] : []), ...value.shard.axes];
      const shard = { ...value.shard, axes };
      return {
        ...file,
        value: { ...value, shard },
        meta: { ...meta, axes: new Map(axes.map((axis) => [axis.name, axis])) },
      };
    }),
  );
}

export function isTensorFile(file: LoadedFile): file is TensorFile {
  return isSaved(file.value, "tensor");
}

export function specOf({ dims }: Pick<LoadedSide, "dims">): DimsSpec | undefined {
  return dims === undefined ? undefined : parseDims(dims);
}

export function dataParallelAxis(spec: DimsSpec | undefined): string {
  return spec?.dpAlias ?? "dp";
}

/**
 * Under data parallelism, a request lives on one rank and the others dump empty tensors. Keeps the files of that
 * rank, unless the dims say how the ranks are to be joined.
 */
export function keepBusyRank<File extends LoadedFile>(
  files: readonly File[],
  spec: DimsSpec | undefined,
): readonly File[] {
  const axis = dataParallelAxis(spec);
  if (files.length <= 1 || files.some((file) => isTensorFile(file) && file.value.shard)) return files;
  if (!AXES.includes(axis)) throw new DiagError("invalid_dims", `dp:=${axis} names no parallel axis`);
  const declared =
    spec?.replicated.includes(axis) ||
    spec?.dims.some(({ modifiers }) => modifiers.some((modifier) => modifier.axis === axis));
  const rankOf = ({ meta }: LoadedFile): number => meta.axes.get(axis)?.rank ?? 0;
  if (declared || new Set(files.map(rankOf)).size === 1 || !files.some(isTensorFile)) return files;
  const busy = new Set(files.filter((file) => isTensorFile(file) && elementCount(file.value.shape) > 0).map(rankOf));
  if (busy.size === 1) return files.filter((file) => busy.has(rankOf(file)));
  const found = busy.size === 0 ? `no ${axis} rank holds data` : `${axis} ranks ${formatRanges(busy)} all hold data`;
  throw new DiagError(
    "data_parallel",
    `${found}, where one should; to join them, declare t[${axis}] or # ${axis}:replicated`,
  );
}
