import type { Command } from "commander";
import { examples } from "../../arguments.ts";
import type { Host } from "../../host.ts";
import { addKeepingCommands } from "./keeping.ts";
import { addLookingCommands } from "./looking.ts";
import { addRecordingCommands } from "./recording.ts";

export function addProbeCommands(program: Command, host: Host): void {
  const probe = program
    .command("probe")
    .description("what did my model produce, at each step and on each rank?")
    .addHelpText("after", examples("diag probe check runs/fox", "diag probe view runs/fox"));
  addRecordingCommands(probe, host);
  addLookingCommands(probe, host);
  addKeepingCommands(probe, host);
}
