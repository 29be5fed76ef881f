import type { Command } from "commander";
import { examples } from "../../arguments.ts";
import type { Host } from "../../host.ts";
import { addInputFlags, INPUT_HELP, type InputFlags, inputOptions } from "./flags.ts";

export function addCheckCommand(att: Command, host: Host): void {
  const command = att
    .command("check")
    .description("validate a viewer directory, and explain a useless capture")
    .argument("<input>", INPUT_HELP);
  addInputFlags(command)
    .addHelpText("after", examples("diag att check ui_output_agent_19276_dispatch_18"))
    .action(async (input: string, flags: InputFlags) => {
      const { checkTrace, formatCheck } = await import("@diag/att-output");
      const result = await checkTrace(input, { ...inputOptions(flags), ...host.task });
      if (flags.json) host.printJson(result);
      else host.print(formatCheck(result, host.text));
      if (!result.ok) host.markFinding();
    });
}
