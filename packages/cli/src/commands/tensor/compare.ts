import { statSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { examples } from "../../arguments.ts";
import type { Host } from "../../host.ts";
import { addCompareFlags, type CompareFlags, toOptions, usage } from "./compare-flags.ts";
import { addOutputFlags, report } from "./output.ts";

export function addCompareCommand(tensor: Command, host: Host): void {
  const command = tensor
    .command("compare")
    .description("find the first tensor at which two runs diverge, and what happened to it")
    .argument("[baseline]", "a folder of dumps, a tensor file, a checkpoint, an archive, or -")
    .argument("[target]", "the run to check against it");
  addOutputFlags(addCompareFlags(command))
    .addHelpText(
      "after",
      examples(
        "diag tensor compare dumps/tp1 dumps/tp2 --html report.html",
        "diag tensor compare old.safetensors new.safetensors --diff-threshold 1e-6",
        "diag tensor compare sglang megatron --grouping-skip-keys rank step --token-aligner smart",
      ),
    )
    .action(async (first: string | undefined, second: string | undefined, given: CompareFlags) => {
      const paths = [first, second].filter((path) => path !== undefined);
      const [baseline, target] = [given.baselinePath ?? paths.shift(), given.targetPath ?? paths.shift()];
      if (baseline === undefined || target === undefined || paths.length > 0) {
        throw usage("give one baseline and one target, before any flag that takes several values");
      }
      // V8 sometimes takes the headers of the first files for long-lived, and then keeps all: 50 MB for 4,000 files.
      process.getBuiltinModule("node:v8").setFlagsFromString("--no-allocation-site-pretenuring");
      const { compareDumps, findDumpFolder } = await import("@diag/tensor-compare");
      // Shards would overwrite each other's report.
      const isDropIn =
        first === undefined && !given.shard && statSync(target, { throwIfNoEntry: false })?.isDirectory();
      const reportPath =
        given.reportPath ?? (isDropIn ? join(findDumpFolder(target), "comparator_report.jsonl") : undefined);
      const flags = { ...given, reportPath };
      const map = given.map === undefined ? undefined : await (await import("./map-file.ts")).readMap(given.map);
      const comparison = await compareDumps(baseline, target, { ...toOptions(flags, tensor.args), map, ...host.task });
      await report(comparison, flags, host);
      if (given.saveMap === undefined) return;
      await host.writeReport("saveMap", given.saveMap, (await import("./map-file.ts")).formatMap(comparison));
    });
}
