import type { Command } from "commander";
import type { Host } from "../../host.ts";
import { addAnalyzeCommand } from "./analyze.ts";
import { addLiveCommand } from "./live.ts";
import { addRunCommands } from "./run.ts";
import { addServeCommand } from "./serve.ts";
import { addStacksCommand } from "./stacks.ts";
import { addWatchCommand } from "./watch.ts";

export function addCommands(flight: Command, host: Host): void {
  addAnalyzeCommand(flight, host);
  addRunCommands(flight, host);
  addStacksCommand(flight, host);
  addLiveCommand(flight, host);
  addServeCommand(flight, host);
  addWatchCommand(flight, host);
}
