import type { Command } from "commander";
import { examples } from "../../arguments.ts";
import type { Host } from "../../host.ts";
import { addInputFlags, INPUT_HELP, type InputFlags, inputOptions } from "./flags.ts";

export function addListCommand(att: Command, host: Host): void {
  const command = att
    .command("list")
    .description("list the dispatches, processes and GPUs in a folder")
    .argument("<input>", INPUT_HELP);
  addInputFlags(command)
    .addHelpText("after", examples("diag att list capture --kernel 'gemm|attn'"))
    .action(async (input: string, flags: InputFlags) => {
      const { listRuns, formatRunList } = await import("@diag/att-output");
      const result = await listRuns(input, { ...inputOptions(flags), ...host.task });
      if (flags.json) host.printJson(result);
      else host.print(formatRunList(result, host.text));
    });
}
