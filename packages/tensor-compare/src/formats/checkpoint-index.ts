// A sharded checkpoint: plain files, and an index `{ "weight_map": { key: file } }`.
// Source: `get_checkpoint_shard_files` in https://github.com/huggingface/transformers/blob/main/src/transformers/utils/hub.py

import { DiagError, isDiagError } from "@diag/calls";
import { type Folder, fileAt, joinPath, jsonOf, type Source } from "@diag/io";
import { groupBy } from "@diag/stats";
import * as z from "zod";
import type { Run } from "../model/run.ts";
import { failing, type Keyed, KeyedFiles } from "./keyed-file.ts";
import { type Layout, lostFile } from "./layout.ts";
import { type Found, plainRun } from "./plain-files.ts";

const indexSchema = z.object({ weight_map: z.record(z.string(), z.string()) });

export const checkpointIndex: Layout = {
  name: "a sharded checkpoint's index",
  recognise: isIndex,
  read({ folder, files }) {
    const [index, another] = files.filter(isIndex);
    // Where a model ships in both formats, the safetensors index sorts first.
    if (!index || (another && index.name !== "model.safetensors.index.json")) return undefined;
    return { ...readCheckpoint(index, folder), path: folder.path };
  },
};

export function isIndex({ name }: Pick<Source, "name">): boolean {
  return /\.(safetensors|bin)\.index\.json$/.test(name);
}

/** A key whose file is absent or damaged, or lacks it, fails by that name. */
export function readCheckpoint(index: Source, folder: Folder): Run {
  const files = new KeyedFiles();
  const keysByFile = groupBy(Object.entries(jsonOf(index, indexSchema).weight_map), ([, fileName]) => fileName);
  const found = [...keysByFile].flatMap(([fileName, listed]): Found[] => {
    if (fileName.split(/[\\/]/).includes("..")) {
      throw new DiagError(
        "wrong_format",
        `${index.path}: the shard "${fileName}" lies outside the checkpoint's folder`,
      );
    }
    const source = shardAt(folder, fileName);
    const { items, damage } = files.open(source);
    const held = new Set(items.map(({ key }) => key));
    const lacking = (key: string): Keyed =>
      failing(key, damage ?? new DiagError("wrong_format", `${source.path}: lacks "${key}", which the index lists`));
    const missing = listed.filter(([key]) => !held.has(key)).map(([key]) => lacking(key));
    return [...(damage ? [] : items), ...missing].map((item) => ({ ...item, source }));
  });
  return plainRun(index.path, "plain_files", found, false, files);
}

export function shardAt(folder: Folder, name: string): Source {
  try {
    return fileAt(folder, name);
  } catch (error) {
    if (!isDiagError(error)) throw error;
    return lostFile({ name, path: joinPath(folder.path, name) }, error);
  }
}
