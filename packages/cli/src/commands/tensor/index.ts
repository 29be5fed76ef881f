import type { Command } from "commander";
import type { Host } from "../../host.ts";
import { addCompareCommand } from "./compare.ts";
import { addMergeCommand } from "./merge.ts";
import { addPythonCommand } from "./python.ts";
import { addShowCommand } from "./show.ts";

export function addCommands(tensor: Command, host: Host): void {
  addCompareCommand(tensor, host);
  addShowCommand(tensor, host);
  addMergeCommand(tensor, host);
  addPythonCommand(tensor, host);
}
