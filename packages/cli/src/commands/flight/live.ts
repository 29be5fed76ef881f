import type { Command } from "commander";
import { examples } from "../../arguments.ts";
import type { Host } from "../../host.ts";
import { addJobFlags, connectOptions, type JobFlags, milliseconds } from "./job-flags.ts";

interface LiveFlags extends JobFlags {
  observe?: number;
  json?: boolean;
  html?: string;
}

export function addLiveCommand(flight: Command, host: Host): void {
  addJobFlags(
    flight.command("live").description("diagnose a running job once: is it moving, and if not, who holds it up?"),
  )
    .option("--observe <seconds>", "how long to watch for progress (default: 1.5)", milliseconds)
    .option("--json", "print JSON instead of text")
    .option("--html <file>", "write a report with the wait chain, a map of ranks and a timeline")
    .addHelpText(
      "after",
      examples("diag flight live --store node0:29500", "diag flight live --workers node0:8000 node1:8000 --json"),
    )
    .action(async (flags: LiveFlags) => {
      const { diagnoseJob, formatAnalysis, renderAnalysis } = await import("@diag/flight-recorder");
      const analysis = await diagnoseJob({ ...connectOptions(flags, host), observeMs: flags.observe });
      if (flags.html) await host.writeReport("html", flags.html, renderAnalysis(analysis));
      if (flags.json) host.printJson(analysis);
      else host.print(formatAnalysis(analysis, host.text));
      if (analysis.status !== "healthy") host.markFinding();
    });
}
