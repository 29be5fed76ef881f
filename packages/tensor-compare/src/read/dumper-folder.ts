// The layout of SGLang's dumper and its ports: one torch.save file per value, rank and step, named
//   step=0___rank=1___dump_index=7___name=mlp_act___layer_id=2.pt

import { join, sep } from "node:path";
import { diskSource } from "@diag/io/node";
import { openTensorFile, type TensorFile } from "@diag/tensor-files";
import type { Entry, Run } from "../model/run.ts";
import { readPayload } from "./payload.ts";

export function isDumperFile(fileName: string): boolean {
  return fileName.endsWith(".pt") && /(^|___)name=/.test(fileName);
}

export function readDumperFolder(dir: string, fileNames: readonly string[]): Run {
  const opened: TensorFile[] = [];
  const prefix = join(dir, sep);
  const entries = fileNames.filter(isDumperFile).map((fileName): Entry => {
    const tags = parseTags(fileName.slice(0, -".pt".length));
    const name = tags.get("name") ?? "";
    tags.delete("name");
    const [step = 0, rank = 0, index = 0] = ["step", "rank", "dump_index"].map((key) => normalizeInteger(tags, key));
    const path = prefix + fileName;
    const load = () => {
      const file = openTensorFile(diskSource(path));
      opened.push(file);
      return readPayload(file.value);
    };
    return { name, tags, step, rank, index, label: fileName, path, load };
  });
  return {
    path: dir,
    layout: "dumper",
    entries,
    ordered: true,
    warnings: [],
    release() {
      for (const file of opened.splice(0)) file.close();
    },
  };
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
