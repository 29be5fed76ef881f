import type { Command } from "commander";
import { examples } from "../../arguments.ts";
import type { Host } from "../../host.ts";
import { addCompareCommand } from "./compare.ts";
import { addExecCommand } from "./exec.ts";
import { addHistoryCommand } from "./history.ts";
import { addRunCommand } from "./run.ts";

export function addBenchCommands(program: Command, host: Host): void {
  const bench = program
    .command("bench")
    .description("is this build really faster, or is it noise?")
    .addHelpText("after", examples("diag bench exec './old' './new'", "diag bench compare main.json branch.json"));
  addRunCommand(bench, host);
  addExecCommand(bench, host);
  addCompareCommand(bench, host);
  addHistoryCommand(bench, host);
}
