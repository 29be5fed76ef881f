import type { Command } from "commander";
import type { Host } from "../../host.ts";
import { addConvertCommand } from "./convert.ts";
import { addReportCommand } from "./report.ts";

export function addAttCommands(program: Command, host: Host): void {
  const att = program.command("att").description("where does my AMD GPU kernel stall?");
  addReportCommand(att, host);
  addConvertCommand(att, host);
}
