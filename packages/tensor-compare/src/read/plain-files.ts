// Files without tags: a tensor per file, named by the file, or many per file, named by their keys. A sharded
// checkpoint is such a folder with an index, `{ "weight_map": { key: file } }`.
import { basename, dirname, extname, join } from "node:path";
import { DiagError } from "@diag/calls";
import { readJson } from "@diag/io/node";
import { groupBy } from "@diag/stats";
import * as z from "zod";
import type { Entry, Run } from "../model/run.ts";
import { failing, type Keyed, KeyedFiles } from "./keyed-file.ts";

const NO_TAGS: ReadonlyMap<string, string> = new Map();
const indexSchema = z.object({ weight_map: z.record(z.string(), z.string()) });

type Found = Keyed & { readonly path: string };

export function readPlainFolder(dir: string, fileNames: readonly string[]): Run {
  const files = new KeyedFiles();
  const opened = fileNames.map((fileName) => ({ path: join(dir, fileName), ...files.open(join(dir, fileName)) }));
  const [first] = opened;
  if (first?.damage && opened.every(({ damage }) => damage)) throw first.damage;
  const found = opened.flatMap(({ path, items }) => items.map((item) => ({ ...item, path })));
  return plainRun(dir, "plain_files", found, opened.length === 1 && opened.every((file) => file.ordered), files);
}

export function readSingleFile(path: string): Run {
  const files = new KeyedFiles();
  const { items, ordered, damage } = files.open(path);
  if (damage) throw damage;
  return plainRun(
    path,
    "single_file",
    items.map((item) => ({ ...item, path })),
    ordered,
    files,
  );
}

/** A key whose file is absent or damaged, or lacks it, fails by that name. */
export async function readCheckpoint(indexPath: string): Promise<Run> {
  const index = await readJson(indexPath, indexSchema);
  const files = new KeyedFiles();
  const found = [...groupBy(Object.entries(index.weight_map), ([, fileName]) => fileName)].flatMap(
    ([fileName, listed]) => {
      if (fileName.split(/[\\/]/).includes("..")) {
        throw new DiagError(
          "wrong_format",
          `${indexPath}: the shard "${fileName}" lies outside the checkpoint's folder`,
        );
      }
      const path = join(dirname(indexPath), fileName);
      const { items, damage } = files.open(path);
      const held = new Set(items.map(({ key }) => key));
      const lacking = (key: string): Keyed =>
        failing(key, damage ?? new DiagError("wrong_format", `${path}: lacks "${key}", which the index lists`));
      const missing = listed.filter(([key]) => !held.has(key)).map(([key]) => lacking(key));
      return [...(damage ? [] : items), ...missing].map((item) => ({ ...item, path }));
    },
  );
  return plainRun(indexPath, "plain_files", found, false, files);
}

function plainRun(
  path: string,
  layout: Run["layout"],
  found: readonly Found[],
  ordered: boolean,
  files: KeyedFiles,
): Run {
  const named = found.map(({ key, path: filePath, load, shardRank }) => {
    const fileName = basename(filePath);
    const stem = basename(fileName, extname(fileName));
    const name = key || (/(?:^|___)name=(.*?)(?:___\w+=|$)/.exec(stem)?.[1] ?? stem);
    return {
      name,
      // The shards of a DTensor are one tensor, whichever files they lie in.
      ...(shardRank === undefined ? { stem, tags: NO_TAGS } : { tags: new Map([["rank", String(shardRank)]]) }),
      rank: shardRank ?? 0,
      path: filePath,
      load,
      label: key ? `${fileName}:${key}` : fileName,
      order: guessedOrder(name),
    };
  });
  if (!ordered) named.sort((a, b) => (a.order < b.order ? -1 : a.order > b.order ? 1 : 0));
  const entries = named.map(({ order: _, ...entry }, index): Entry => ({ ...entry, step: 0, index }));
  return { path, layout, entries, ordered, warnings: [], release: files.release };
}

/** A sort key for names that carry no order: inputs, then numbered layers in numeric order, then the rest. */
function guessedOrder(name: string): string {
  const stage = /\d/.test(name) ? 1 : /emb|input/i.test(name) ? 0 : 2;
  return stage + name.replace(/\d+/g, (digits) => digits.padStart(16, "0"));
}
