import type { Command } from "commander";
import type { Host } from "../../host.ts";
import { addAnalyzeCommand } from "./analyze.ts";

export function addFlightCommands(program: Command, host: Host): void {
  const flight = program.command("flight").description("my distributed PyTorch job hangs: which rank, and why?");
  addAnalyzeCommand(flight, host);
}
