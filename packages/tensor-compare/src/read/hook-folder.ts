// The layout of SGLang's `--debug-tensor-dump-output-folder`: TP<t>_PP<p>_Rank<r>_pid<pid>/Pass00000.pt, each file
// a dict from module path to a tensor or a list of them, in execution order.
import { join } from "node:path";
import { DiagError } from "@diag/calls";
import { groupBy } from "@diag/stats";
import type { AxisPlace, Entry, Run } from "../model/run.ts";
import { listFolder, PROCESS_FOLDER } from "./find-dumps.ts";
import { KeyedFiles } from "./keyed-file.ts";

export const PASS_FILE = /^Pass(\d+)\.pt$/;

/** `folders` are the process folders inside `dir`; "" stands for `dir` itself. */
export function readHookFolders(dir: string, folders: readonly string[]): Run {
  const processes = folders.map((folder) => {
    const [tp = 0, pp = 0, rank = 0] = PROCESS_FOLDER.exec(folder)?.slice(1).map(Number) ?? [];
    return { folder, tp, pp, rank };
  });
  const repeated = [...groupBy(processes, ({ rank }) => rank).values()].find((group) => group.length > 1);
  if (repeated) {
    const names = repeated.map(({ folder }) => folder).join(" and ");
    throw new DiagError(
      "ambiguous_folder",
      `${dir}: ${names} are the same rank in different runs; keep one run per folder`,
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
    const passes = listFolder(join(dir, process.folder)).files.filter((name) => PASS_FILE.test(name));
    for (const fileName of passes.sort((a, b) => stepOf(a) - stepOf(b))) {
      const [step, rank] = [stepOf(fileName), process.rank];
      const tags = new Map(Object.entries({ step: String(step), rank: String(rank) }));
      const [relative, path] = [join(process.folder, fileName), join(dir, process.folder, fileName)];
      for (const { key, load } of files.open(path, { axes }).items) {
        entries.push({
          name: key || fileName,
          tags,
          step,
          rank,
          index: entries.length,
          label: `${relative}:${key}`,
          path,
          load,
        });
      }
    }
  }
  return { path: dir, layout: "forward_hook", entries, ordered: true, warnings: [], release: files.release };
}

function stepOf(fileName: string): number {
  return Number(PASS_FILE.exec(fileName)?.[1]);
}
