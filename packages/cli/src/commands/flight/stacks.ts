import type { Command } from "commander";
import { examples, wholeNumber } from "../../arguments.ts";
import type { Host } from "../../host.ts";

export function addStacksCommand(flight: Command, host: Host): void {
  flight
    .command("stacks")
    .description("take the stacks of the ranks on this host with py-spy, and give the verdict")
    .option("--pid <n>", "the launcher, where several jobs run here", wholeNumber)
    .option("--save-stacks <file>", "keep the stacks, for diag flight analyze to read with other hosts'")
    .option("--json", "print JSON instead of text")
    .addHelpText("after", examples("diag flight stacks", "diag flight stacks --save-stacks node0.txt"))
    .action(async (flags: { pid?: number; saveStacks?: string; json?: true }) => {
      const { formatAnalysis, takeStacks } = await import("@diag/flight-recorder");
      const { analysis, text } = await takeStacks({ ...host.task, pid: flags.pid });
      if (flags.saveStacks) await host.writeReport("saveStacks", flags.saveStacks, text);
      if (flags.json) host.printJson(analysis);
      else host.print(formatAnalysis(analysis, host.text));
      host.markFinding();
    });
}
