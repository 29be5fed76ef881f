import type { Command } from "commander";
import type { Host } from "../../host.ts";
import { addKeepingCommands } from "./keeping.ts";
import { addLookingCommands } from "./looking.ts";
import { addRecordingCommands } from "./recording.ts";

export function addCommands(probe: Command, host: Host): void {
  addRecordingCommands(probe, host);
  addLookingCommands(probe, host);
  addKeepingCommands(probe, host);
}
