import type { Command } from "commander";
import type { Host } from "../../host.ts";

export function addAttCommands(_program: Command, _host: Host): void {}
