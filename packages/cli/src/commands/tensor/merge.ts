import type { Command } from "commander";
import { examples } from "../../arguments.ts";
import type { Host } from "../../host.ts";
import { addOutputFlags, type OutputFlags, report } from "./output.ts";

export function addMergeCommand(tensor: Command, host: Host): void {
  const command = tensor
    .command("merge")
    .description("join the parts of a comparison made with --shard")
    .argument("<parts...>", "what each `compare --shard I/N --json` printed, or a folder or archive of those");
  addOutputFlags(command)
    .addHelpText("after", examples("diag tensor merge parts/*.json"))
    .action(async (parts: string[], flags: OutputFlags) => {
      const { mergeComparisons } = await import("@diag/tensor-compare");
      await report(await mergeComparisons(parts, host.task), flags, host);
    });
}
