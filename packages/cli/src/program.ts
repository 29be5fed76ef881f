import { inert } from "@diag/terminal";
import { Command } from "commander";
import manifest from "../package.json" with { type: "json" };
import { examples } from "./arguments.ts";
import { addAttCommands } from "./commands/att/index.ts";
import { addBenchCommands } from "./commands/bench/index.ts";
import { addCompletionCommands } from "./commands/completion.ts";
import { addDemoCommand } from "./commands/demo.ts";
import { addDoctorCommand } from "./commands/doctor.ts";
import { addFlightCommands } from "./commands/flight/index.ts";
import { addProbeCommands } from "./commands/probe/index.ts";
import { addTensorCommands } from "./commands/tensor/index.ts";
import type { Host } from "./host.ts";

/** Declares every command. Each imports its library only when it runs, which keeps `--help` quick. */
export function createProgram(host: Host): Command {
  const program = new Command("diag")
    .description("The toolbox for the day a training or inference system misbehaves.")
    .usage("<command> [options]\n       diag <path...> [options]    run the tool that suits these files")
    .version(manifest.version, "--version")
    .option("--debug", "show the stack trace of an error")
    .configureOutput({ outputError: (message, write) => write(usageError(message)) })
    .addHelpText("after", examples("diag demo", "diag dumps/", "diag baseline/ target/ --html report.html"))
    .exitOverride();
  addFlightCommands(program, host);
  addTensorCommands(program, host);
  addAttCommands(program, host);
  addBenchCommands(program, host);
  addProbeCommands(program, host);
  addDemoCommand(program, host);
  addDoctorCommand(program, host);
  addCompletionCommands(program, host);
  return program;
}

/** Commander's complaint in the form of all our errors: one line, in which the user's words stay text. */
function usageError(message: string): string {
  return `${inert(
    message
      .trim()
      .replace(/^error:/, "diag:")
      .replace("\n(Did you mean", " (Did you mean"),
  )}\n`;
}
