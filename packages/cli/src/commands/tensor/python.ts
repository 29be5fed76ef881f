import type { Command } from "commander";
import { examples } from "../../arguments.ts";
import type { Host } from "../../host.ts";

export function addPythonCommand(tensor: Command, host: Host): void {
  tensor
    .command("python")
    .description("print a one-file dumper for PyTorch programs")
    .addHelpText("after", examples("diag tensor python > diag_dump.py"))
    .action(async () => {
      const { pythonDumperSource } = await import("@diag/tensor-compare");
      host.print(pythonDumperSource());
    });
}
