import type { Command } from "commander";
import type { Host } from "../../host.ts";
import { addBisectCommand } from "./bisect.ts";
import { addCompareCommand } from "./compare.ts";
import { addExecCommand } from "./exec.ts";
import { addHistoryCommand } from "./history.ts";
import { addRunCommand } from "./run.ts";

export function addCommands(bench: Command, host: Host): void {
  addRunCommand(bench, host);
  addExecCommand(bench, host);
  addCompareCommand(bench, host);
  addHistoryCommand(bench, host);
  addBisectCommand(bench, host);
}
