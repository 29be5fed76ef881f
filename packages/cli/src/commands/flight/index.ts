import type { Command } from "commander";
import { examples } from "../../arguments.ts";
import type { Host } from "../../host.ts";
import { addAnalyzeCommand } from "./analyze.ts";
import { addLiveCommand } from "./live.ts";
import { addServeCommand } from "./serve.ts";
import { addWatchCommand } from "./watch.ts";

export function addFlightCommands(program: Command, host: Host): void {
  const flight = program
    .command("flight")
    .description("my distributed PyTorch job hangs: which rank, and why?")
    .addHelpText("after", examples("diag flight analyze dumps/", "diag flight live --store node0:29500"));
  addAnalyzeCommand(flight, host);
  addLiveCommand(flight, host);
  addServeCommand(flight, host);
  addWatchCommand(flight, host);
}
