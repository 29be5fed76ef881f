import type { Command } from "commander";
import type { Host } from "../../host.ts";
import { addCheckCommand } from "./check.ts";
import { addConvertCommand } from "./convert.ts";
import { addDecodeCommand } from "./decode.ts";
import { addDiffCommand } from "./diff.ts";
import { addListCommand } from "./list.ts";
import { addReportCommand } from "./report.ts";

export function addCommands(att: Command, host: Host): void {
  addReportCommand(att, host);
  addDiffCommand(att, host);
  addConvertCommand(att, host);
  addCheckCommand(att, host);
  addListCommand(att, host);
  addDecodeCommand(att, host);
}
