// The layout of SGLang's dumper and its ports: one torch.save file per value, rank and step, named
//   step=0___rank=1___dump_index=7___name=mlp_act___layer_id=2.pt
// Source: https://github.com/sgl-project/sglang/blob/main/python/sglang/srt/debug_utils/dumper.py

import type { Folder, Source } from "@diag/io";
import { openTensorFile, type TensorFile } from "@diag/tensor-files";
import type { Entry, Run } from "../model/run.ts";
import type { Layout } from "./layout.ts";
import { readPayload } from "./payload.ts";

export const dumperFolder: Layout = {
  name: "a dump of SGLang's dumper, or of `diag tensor python`",
  recognise: isDumperFile,
  read: ({ folder, files }) => (files.some(isDumperFile) ? readDumps(folder, files.filter(isDumperFile)) : undefined),
};

function isDumperFile({ name }: Pick<Source, "name">): boolean {
  return name.endsWith(".pt") && /(^|___)name=/.test(name);
}

function readDumps(folder: Folder, sources: readonly Source[]): Run {
  const opened: TensorFile[] = [];
  const entries = sources.map((source): Entry => {
    const tags = parseTags(source.name.slice(0, -".pt".length));
    const name = tags.get("name") ?? "";
    tags.delete("name");
    const [step = 0, rank = 0, index = 0] = ["step", "rank", "dump_index"].map((key) => normalizeInteger(tags, key));
    const load = () => {
      const file = openTensorFile(source);
      opened.push(file);
      return readPayload(file.value);
    };
    return { name, tags, step, rank, index, label: source.name, source, load };
  });
  const close = (): void => {
    for (const file of opened.splice(0)) file.close();
  };
  return { path: folder.path, layout: "dumper", entries, ordered: true, warnings: [], release: close, close };
}

function parseTags(stem: string): Map<string, string> {
  const tags = new Map<string, string>();
  let lastKey: string | undefined;
  for (const piece of stem.split("___")) {
    const equals = piece.indexOf("=");
    if (equals >= 0) {
      lastKey = piece.slice(0, equals);
      tags.set(lastKey, piece.slice(equals + 1));
    } else if (lastKey === "name") {
      // Nothing is escaped, so this is the rest of a name such as `param___orig_mod.weight`.
      tags.set(lastKey, `${tags.get(lastKey)}___${piece}`);
    }
  }
  return tags;
}

/** Rewrites "007" as "7", so that it groups as the integer that it is. */
function normalizeInteger(tags: Map<string, string>, key: string): number | undefined {
  const text = tags.get(key);
  if (text === undefined || !/^-?\d{1,15}$/.test(text)) return undefined;
  tags.set(key, String(Number(text)));
  return Number(text);
}
