import type { Command } from "commander";
import { examples } from "../../arguments.ts";
import type { Host } from "../../host.ts";

export function addShowCommand(tensor: Command, host: Host): void {
  tensor
    .command("show")
    .description("list what a file holds, with statistics")
    .argument("<file>", "a torch.save, safetensors, npy or npz file, a checkpoint, a folder, an archive, or -")
    .option("--json", "print one JSON document")
    .addHelpText("after", examples("diag tensor show model.safetensors", "diag tensor show acts.npz --json"))
    .action(async (file: string, flags: { json?: boolean }) => {
      const { formatFileSummary, summarizeFile } = await import("@diag/tensor-compare");
      const summary = await summarizeFile(file, host.task);
      if (flags.json) host.printJson(summary);
      else host.print(formatFileSummary(summary, host.text));
    });
}
