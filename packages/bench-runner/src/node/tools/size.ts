import { statSync } from "node:fs";
import { parseTextSize } from "../../formats/tool-output/section-sizes.ts";
import type { Sample } from "../../model/experiment.ts";
import { METRIC } from "../../model/metric.ts";
import type { Tool } from "../../model/plugins.ts";
import { requireProgram } from "../launch/require-program.ts";

/** The same for every path to one file, until it is rebuilt. */
function identityOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return `${stats?.ino}@${stats?.ctimeMs}`;
}

/** The bytes of machine code in the candidate itself. */
export function sizeTool(): Tool {
  requireProgram("size", "the size tool", "binutils");
  return {
    name: "size",
    metrics: [{ name: METRIC.textSize, unit: "bytes", repeatable: true }],
    maxRuns: 1,
    async measure(subject, context): Promise<Sample> {
      const binaries = await subject.binaries();
      const argv = ["size", "--format=sysv", ...binaries];
      // A script has no sections, and then no size.
      const { stdout } = await context.run({ argv }, { keepStdout: true, ignoreFailure: true });
      return {
        values: { [METRIC.textSize]: parseTextSize(stdout) },
        circumstances: { files: binaries.map(identityOf).join() },
      };
    },
  };
}
