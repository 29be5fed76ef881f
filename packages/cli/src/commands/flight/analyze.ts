import type { Command } from "commander";
import { examples } from "../../arguments.ts";
import type { Host } from "../../host.ts";

export function addAnalyzeCommand(flight: Command, host: Host): void {
  flight
    .command("analyze")
    .description("name the rank that caused a hang, from flight-recorder dumps")
    .argument("<path...>", "dump files, or folders of them")
    .option("--hosts <file>", "a file that says which host runs which rank")
    .option("--json", "print the verdict as JSON")
    .addHelpText("after", examples("diag flight analyze dumps/"))
    .action(async (paths: string[], flags: { hosts?: string; json?: boolean }) => {
      const { analyzeDumps, formatAnalysis } = await import("@diag/flight-recorder");
      const analysis = await analyzeDumps(paths, { ...host.task, hosts: flags.hosts });
      if (flags.json) host.printJson(analysis);
      else host.print(formatAnalysis(analysis, host.text));
      if (analysis.status !== "healthy") host.markFinding();
    });
}
