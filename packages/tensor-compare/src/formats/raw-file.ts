// Bare little-endian values, as `ndarray.tofile` and `fwrite` leave them. Only the user knows their dtype and shape.
import { DiagError } from "@diag/calls";
import { openSource, type Source } from "@diag/io";
import { DTYPE_INFO, elementCount, rowMajorStrides, storedTensor } from "@diag/tensor-files";
import type { Config } from "../model/options/compare-options.ts";
import { NO_META, type Run } from "../model/run.ts";
import { formatShape } from "../model/view.ts";
import { plainRun } from "./plain-files.ts";

export function isRawFile({ name }: Pick<Source, "name">): boolean {
  return /\.(bin|raw)(\.gz)?$/i.test(name) && !name.startsWith("pytorch_model");
}

export function readRawFiles(
  path: string,
  sources: readonly Source[],
  raw: NonNullable<Config["raw"]>,
  layout: Run["layout"],
): Run {
  const { dtype, shape: given = [-1] } = raw;
  const opened = sources.map((source) => ({ source, storage: openSource(source) }));
  const close = (): void => {
    for (const { storage } of opened) storage.close();
  };
  const found = opened.map(({ source, storage }) => {
    const elements = storage.size / DTYPE_INFO[dtype].bytes;
    storage.close();
    const shape = given.map((size) => (size === -1 ? elements / -elementCount(given) : size));
    if (!shape.every((size) => Number.isInteger(size) && size >= 0) || elementCount(shape) !== elements)
      throw new DiagError(
        "wrong_format",
        `${source.path}: its ${storage.size} bytes are no ${dtype} ${formatShape(given)}`,
      );
    const value = storedTensor({ dtype, shape, strides: rowMajorStrides(shape), offset: 0, storage });
    return { key: "", source, load: () => ({ value, meta: NO_META }) };
  });
  return plainRun(path, layout, found, false, { release: close, close });
}
