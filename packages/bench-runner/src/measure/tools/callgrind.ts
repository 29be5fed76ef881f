import { randomBytes } from "node:crypto";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { readText, writeWhole } from "@diag/io/node";
import { requireProgram } from "../../launch/require-program.ts";
import { METRIC } from "../../model/metric.ts";
import type { Tool } from "../../model/plugins.ts";
import { parseCallgrind } from "../../read/callgrind.ts";

// Two runs show whether a count repeats. Node's does not, and needs a few more.
const MAX_RUNS = 8;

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
        // A forked child starts with its parent's counts. Writing them out first keeps them from counting twice.
        "--dump-before=fork",
        `--callgrind-out-file=${join(context.scratchDir.replaceAll("%", "%%"), "%p.cg")}`,
      ];
      await context.run({ ...command, argv: [...valgrind, ...command.argv] });

      let instructions = 0;
      const functions = new Map<string, number>();
      for (const name of await readdir(context.scratchDir)) {
        const text = await readText(join(context.scratchDir, name));
        if (outDir !== undefined) await writeWhole(join(outDir, profileName(subject.benchmark)), text);
        const profile = parseCallgrind(text, name);
        instructions += profile.instructions;
        for (const [name, count] of profile.functions) functions.set(name, (functions.get(name) ?? 0) + count);
      }
      if (instructions === 0) throw new Error("valgrind wrote no profile");
      return { values: { [METRIC.callgrindInstructions]: instructions }, functions: Object.fromEntries(functions) };
    },
  };
}

function profileName(benchmark: string): string {
  return `${benchmark.replace(/[^\w.-]+/g, "_").slice(0, 100) || "command"}_${randomBytes(4).toString("hex")}.cg`;
}
