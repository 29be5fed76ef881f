import { requireProgram } from "../../launch/require-program.ts";
import { METRIC } from "../../model/metric.ts";
import type { Tool } from "../../model/plugins.ts";
import { parseTextSize } from "../../read/section-sizes.ts";

/** The bytes of machine code in the candidate itself. */
export function sizeTool(): Tool {
  requireProgram("size", "the size tool", "binutils");
  return {
    name: "size",
    metrics: [{ name: METRIC.textSize, unit: "bytes", repeatable: true }],
    maxRuns: 1,
    async measure(subject, context) {
      const argv = ["size", "--format=sysv", ...(await subject.binaries())];
      // A script has no sections, and then no size.
      const { stdout } = await context.run({ argv }, { keepStdout: true, ignoreFailure: true });
      return { values: { [METRIC.textSize]: parseTextSize(stdout) } };
    },
  };
}
