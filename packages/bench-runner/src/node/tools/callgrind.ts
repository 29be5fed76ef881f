import { randomBytes } from "node:crypto";
import { type FSWatcher, linkSync, watch } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import { textOf } from "@diag/io";
import { diskSource, removeOwnFiles, writeWhole } from "@diag/io/node";
import { parseCallgrind } from "../../formats/tool-output/callgrind.ts";
import { METRIC } from "../../model/metric.ts";
import type { Tool } from "../../model/plugins.ts";
import { requireProgram } from "../launch/require-program.ts";

// Two runs show whether a count repeats. Node's does not, and needs a few more.
const MAX_RUNS = 8;
// A child starts with its parent's counts, and `exec` drops a process's own. Written out before either, each counts once.
// https://valgrind.org/docs/manual/cl-manual.html#cl-manual.dumps
const DUMP_BEFORE = [
  "fork",
  "_Fork",
  "vfork",
  "clone",
  "posix_spawn*",
  "execve",
  "execveat",
  "fexecve",
  "syscall.Exec",
];

/** Counts the instructions of a process and its children, by function. `outDir` keeps the profiles. */
export function callgrindTool(outDir?: string): Tool {
  requireProgram("valgrind", "the callgrind tool", "valgrind");
  return {
    name: "callgrind",
    metrics: [{ name: METRIC.callgrindInstructions, unit: "count", repeatable: true }],
    parallel: true,
    maxRuns: MAX_RUNS,
    async measure(subject, context) {
      const command = await subject.command();
      const valgrind = [
        "valgrind",
        "--quiet",
        "--tool=callgrind",
        "--trace-children=yes",
        ...DUMP_BEFORE.map((name) => `--dump-before=${name}`),
        `--callgrind-out-file=${join(context.scratchDir.replaceAll("%", "%%"), "%p.cg")}`,
      ];
      const watcher = keepParts(context.scratchDir);
      await context.run({ ...command, argv: [...valgrind, ...command.argv] }).finally(() => watcher.close());

      let instructions = 0;
      let hasFirstProgram = false;
      const functions = new Map<string, number>();
      for (const name of await readdir(context.scratchDir)) {
        const text = textOf(diskSource(join(context.scratchDir, name)));
        if (outDir !== undefined) await writeWhole(join(outDir, profileName(subject.benchmark)), text);
        const profile = parseCallgrind(text, name);
        instructions += profile.instructions;
        hasFirstProgram ||= profile.command.replaceAll("\\", "").includes(basename(String(command.argv[0])));
        for (const [name, count] of profile.functions) functions.set(name, (functions.get(name) ?? 0) + count);
      }
      if (instructions === 0) throw new Error("valgrind wrote no profile");
      if (!hasFirstProgram)
        throw new Error("replaced itself by another program unseen, so its own instructions are lost");
      return { values: { [METRIC.callgrindInstructions]: instructions }, functions: Object.fromEntries(functions) };
    },
  };
}

/**
 * Callgrind numbers a process's dumps PID.cg.1, PID.cg.2, and starts again at 1 after `exec`. So each is renamed as
 * it appears, which leaves the whole of valgrind's next start-up to do it in. An open file goes on being written.
 */
function keepParts(folder: string): FSWatcher {
  let kept = 0;
  return watch(folder, (_, name) => {
    if (!name || !/\.cg\.\d+$/.test(name)) return;
    try {
      linkSync(join(folder, name), join(folder, `${name}.part${kept++}`));
      removeOwnFiles(folder, [name]);
    } catch {
      // The event was that of its removal.
    }
  });
}

function profileName(benchmark: string): string {
  return `${benchmark.replace(/[^\w.-]+/g, "_").slice(0, 100) || "command"}_${randomBytes(4).toString("hex")}.cg`;
}
