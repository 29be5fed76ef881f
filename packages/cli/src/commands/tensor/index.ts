import type { Command } from "commander";
import { examples } from "../../arguments.ts";
import type { Host } from "../../host.ts";
import { addCompareCommand } from "./compare.ts";
import { addMergeCommand } from "./merge.ts";
import { addPythonCommand } from "./python.ts";
import { addShowCommand } from "./show.ts";

export function addTensorCommands(program: Command, host: Host): void {
  const tensor = program
    .command("tensor")
    .description("two runs disagree: at which tensor first, and how?")
    .addHelpText("after", examples("diag tensor compare baseline/ target/", "diag tensor show model.safetensors"));
  addCompareCommand(tensor, host);
  addShowCommand(tensor, host);
  addMergeCommand(tensor, host);
  addPythonCommand(tensor, host);
}
