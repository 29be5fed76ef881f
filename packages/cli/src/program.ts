import { inert } from "@diag/terminal";
import { Command } from "commander";
import manifest from "../package.json" with { type: "json" };
import { examples } from "./arguments.ts";
import { addCompletionCommands } from "./commands/completion.ts";
import { addDemoCommand } from "./commands/demo.ts";
import { addDoctorCommand } from "./commands/doctor.ts";
import { addWebCommand } from "./commands/web.ts";
import type { Host } from "./host.ts";
import { TOOLS } from "./tools.ts";

/** The top-level commands. The tools are empty until {@link loadTools} fills them. */
export function createProgram(host: Host): Command {
  const program = new Command("diag")
    .description("The toolbox for the day a training or inference system misbehaves.")
    .usage("<command> [options]\n       diag <path...> [options]    run the tool that suits these files")
    .version(manifest.version, "--version")
    .option("--debug", "show the stack trace of an error")
    .configureOutput({ outputError: (message, write) => write(usageError(message)) })
    .addHelpText("after", examples("diag demo", "diag dumps/", "diag baseline/ target/ --html report.html"))
    .hook("preAction", async (_, command) => (await import("./output-flags.ts")).claimReports(command))
    .exitOverride();
  for (const tool of TOOLS) {
    program
      .command(tool.name)
      .description(tool.question)
      .addHelpText("after", examples(...tool.examples));
  }
  addDemoCommand(program, host);
  addWebCommand(program, host);
  addDoctorCommand(program, host);
  addCompletionCommands(program, host);
  return program;
}

/** Declares the subcommands of the tools that `words` name. Leaving out the others keeps start-up quick. */
export async function loadTools(program: Command, words: readonly string[], host: Host): Promise<void> {
  for (const command of program.commands) {
    const tool = TOOLS.find(({ name }) => name === command.name() && words.includes(name));
    if (tool) (await tool.load()).addCommands(command, host);
  }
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
