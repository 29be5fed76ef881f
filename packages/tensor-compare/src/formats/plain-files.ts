// Files without tags: a tensor per file, named by the file, or many per file, named by their keys.

import type { Source } from "@diag/io";
import type { Entry, Run } from "../model/run.ts";
import { type Keyed, KeyedFiles } from "./keyed-file.ts";
import type { Listing } from "./layout.ts";
import { isTensorFileName } from "./layout.ts";

const NO_TAGS: ReadonlyMap<string, string> = new Map();

export type Found = Keyed & { readonly source: Source };

export function readPlainFolder(listing: Listing): Run {
  const files = new KeyedFiles();
  const opened = listing.files.filter(isTensorFileName).map((source) => ({ source, ...files.open(source) }));
  const [first] = opened;
  if (first?.damage && opened.every(({ damage }) => damage)) throw first.damage;
  const found = opened.flatMap(({ source, items }) => items.map((item) => ({ ...item, source })));
  return plainRun(
    listing.folder.path,
    "plain_files",
    found,
    opened.length === 1 && opened.every((file) => file.ordered),
    files,
  );
}

export function readSingleFile(source: Source): Run {
  const files = new KeyedFiles();
  const { items, ordered, damage } = files.open(source);
  if (damage) throw damage;
  const found = items.map((item) => ({ ...item, source }));
  return plainRun(source.path, "single_file", found, ordered, files);
}

export function plainRun(
  path: string,
  layout: Run["layout"],
  found: readonly Found[],
  ordered: boolean,
  files: Pick<Run, "release" | "close">,
): Run {
  const named = found.map(({ key, source, load, shardRank }) => {
    const stem = source.name.replace(/(?<=.)\.[^.]*$/, "");
    const name = key || (/(?:^|___)name=(.*?)(?:___\w+=|$)/.exec(stem)?.[1] ?? stem);
    return {
      name,
      // The shards of a DTensor are one tensor, whichever files they lie in.
      ...(shardRank === undefined ? { stem, tags: NO_TAGS } : { tags: new Map([["rank", String(shardRank)]]) }),
      rank: shardRank ?? 0,
      source,
      load,
      label: key ? `${source.name}:${key}` : source.name,
      order: guessedOrder(name),
    };
  });
  if (!ordered) named.sort((a, b) => (a.order < b.order ? -1 : a.order > b.order ? 1 : 0));
  const entries = named.map(({ order: _, ...entry }, index): Entry => ({ ...entry, step: 0, index }));
  return { path, layout, entries, ordered, warnings: [], release: files.release, close: files.close };
}

/** A sort key for names that carry no order: inputs, then numbered layers in numeric order, then the rest. */
function guessedOrder(name: string): string {
  const stage = /\d/.test(name) ? 1 : /emb|input/i.test(name) ? 0 : 2;
  return stage + name.replace(/\d+/g, (digits) => digits.padStart(16, "0"));
}
