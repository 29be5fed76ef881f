import { Command } from "commander";
import manifest from "../package.json" with { type: "json" };
import { addAttCommands } from "./commands/att/index.ts";
import { addBenchCommands } from "./commands/bench/index.ts";
import { addDemoCommand } from "./commands/demo.ts";
import { addFlightCommands } from "./commands/flight/index.ts";
import { addProbeCommands } from "./commands/probe/index.ts";
import { addTensorCommands } from "./commands/tensor/index.ts";
import type { Host } from "./host.ts";

/** Declares every command. Each imports its library only when it runs, which keeps `--help` quick. */
export function createProgram(host: Host): Command {
  const program = new Command("diag")
    .description("The toolbox for the day a training or inference system misbehaves.")
    .version(manifest.version, "--version")
    .option("--debug", "show the stack trace of an error")
    .configureOutput({ outputError: (message, write) => write(message.replace(/^error:/, "diag:")) })
    .exitOverride();
  addFlightCommands(program, host);
  addTensorCommands(program, host);
  addAttCommands(program, host);
  addBenchCommands(program, host);
  addProbeCommands(program, host);
  addDemoCommand(program, host);
  return program;
}
