// The layout of SGLang's `--debug-tensor-dump-output-folder`: TP<t>_PP<p>_Rank<r>_pid<pid>/Pass00000.pt, each file
// a dict from module path to a tensor or a list of them, in execution order.
// Source: https://github.com/sgl-project/sglang/blob/main/python/sglang/srt/debug_utils/tensor_dump_forward_hook.py

import { DiagError } from "@diag/calls";
import { type Folder, joinPath, type Source } from "@diag/io";
import { groupBy } from "@diag/stats";
import type { AxisPlace, Entry, Run } from "../model/run.ts";
import { KeyedFiles } from "./keyed-file.ts";
import { isTensorFileName, type Layout, listFolder } from "./layout.ts";

const PROCESS_FOLDER = /^TP(\d+)_PP(\d+)_Rank(\d+)_pid\d+$/;
const PASS_FILE = /^Pass(\d+)\.pt$/;

export const hookFolder: Layout = {
  name: "a pass of SGLang's forward hook",
  recognise: ({ kind, name }) => (kind === "file" ? PASS_FILE : PROCESS_FOLDER).test(name),
  read({ folder, files, folders }) {
    const processes = folders.filter(({ name }) => PROCESS_FOLDER.test(name));
    if (processes.length > 0) return readProcesses(folder, processes);
    const passes = files.filter(isTensorFileName);
    return passes.length > 0 && passes.every(({ name }) => PASS_FILE.test(name))
      ? readProcesses(folder, [folder])
      : undefined;
  },
};

/** A process's folder that is itself the `root` counts as rank 0. */
function readProcesses(root: Folder, folders: readonly Folder[]): Run {
  const processes = folders.map((folder) => {
    const name = folder === root ? "" : folder.name;
    const [tp = 0, pp = 0, rank = 0] = PROCESS_FOLDER.exec(name)?.slice(1).map(Number) ?? [];
    return { folder, name, tp, pp, rank };
  });
  const repeated = [...groupBy(processes, ({ rank }) => rank).values()].find((group) => group.length > 1);
  if (repeated) {
    const names = repeated.map(({ name }) => name).join(" and ");
    throw new DiagError(
      "ambiguous_folder",
      `${root.path}: ${names} are the same rank in different runs; keep one run per folder`,
    );
  }
  const files = new KeyedFiles();
  const entries: Entry[] = [];
  for (const process of processes) {
    const axes = new Map<string, AxisPlace>();
    for (const axis of ["tp", "pp"] as const) {
      const size = 1 + Math.max(...processes.map((other) => other[axis]));
      if (size > 1) axes.set(axis, { rank: process[axis], size });
    }
    const passes = listFolder(process.folder).files.filter(({ name }) => PASS_FILE.test(name));
    for (const source of passes.sort((a, b) => stepOf(a) - stepOf(b))) {
      const [step, rank] = [stepOf(source), process.rank];
      const tags = new Map(Object.entries({ step: String(step), rank: String(rank) }));
      const relative = joinPath(process.name, source.name);
      for (const { key, load } of files.open(source, { axes }).items) {
        entries.push({
          name: key || source.name,
          tags,
          step,
          rank,
          index: entries.length,
          label: `${relative}:${key}`,
          source,
          load,
        });
      }
    }
  }
  return {
    path: root.path,
    layout: "forward_hook",
    entries,
    ordered: true,
    warnings: [],
    release: files.release,
    close: files.close,
  };
}

function stepOf({ name }: Source): number {
  return Number(PASS_FILE.exec(name)?.[1]);
}
