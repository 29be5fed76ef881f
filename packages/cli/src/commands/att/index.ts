import type { Command } from "commander";
import { examples } from "../../arguments.ts";
import type { Host } from "../../host.ts";
import { addCheckCommand } from "./check.ts";
import { addConvertCommand } from "./convert.ts";
import { addDecodeCommand } from "./decode.ts";
import { addDiffCommand } from "./diff.ts";
import { addListCommand } from "./list.ts";
import { addReportCommand } from "./report.ts";

export function addAttCommands(program: Command, host: Host): void {
  const att = program
    .command("att")
    .description("where does my AMD GPU kernel stall?")
    .addHelpText("after", examples("diag att report capture/", "diag att diff before/ after/"));
  addReportCommand(att, host);
  addDiffCommand(att, host);
  addConvertCommand(att, host);
  addCheckCommand(att, host);
  addListCommand(att, host);
  addDecodeCommand(att, host);
}
