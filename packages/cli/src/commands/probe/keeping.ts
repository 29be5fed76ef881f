import type { PruneRunOptions, Warning } from "@diag/probe";
import { inert } from "@diag/terminal";
import type { Command } from "commander";
import { examples, wholeNumber } from "../../arguments.ts";
import type { Host } from "../../host.ts";
import { addRunFlags, printResult, RUN_HELP, type RunFlags, runOptions } from "./shared-flags.ts";

/** The commands that store and thin a run. */
export function addKeepingCommands(probe: Command, host: Host): void {
  const sync = probe
    .command("sync")
    .description("copy a run to a bucket, or from one; run it again to resume")
    .argument("<run>", RUN_HELP)
    .argument("<destination>", RUN_HELP)
    .option("--follow", "go on while the run grows, until Ctrl-C");
  addRunFlags(sync)
    .addHelpText("after", examples("diag probe sync runs/fox s3://experiments/fox --follow"))
    .action(async (run: string, destination: string, flags: RunFlags & { follow?: true }) => {
      const { syncRun } = await import("@diag/probe");
      const onWarning = ({ message }: Warning): void => host.log(inert(`${message} Trying again until it works.`));
      await printResult(
        await syncRun(run, destination, { ...runOptions(flags, host), follow: flags.follow, onWarning }),
        flags,
        host,
      );
    });

  const prune = probe
    .command("prune")
    .description("show a run's size, and thin it; nothing is deleted without --yes")
    .argument("<run>", RUN_HELP)
    .option("--keep-last <n>", "keep each phase's newest steps, this many", wholeNumber)
    .option("--keep-every <n>", "keep the steps whose number is a multiple of this", wholeNumber)
    .option("-y, --yes", "delete the other steps");
  addRunFlags(prune)
    .addHelpText("after", examples("diag probe prune runs/fox --keep-last 10 --keep-every 5000 --yes"))
    .action(async (run: string, flags: PruneRunOptions & RunFlags & { yes?: true }) => {
      const { pruneRun, formatResult } = await import("@diag/probe");
      const onPlan: PruneRunOptions["onPlan"] = (plan) => host.log(formatResult(plan));
      const { keepLast, keepEvery, yes: apply } = flags;
      const result = await pruneRun(run, { ...runOptions(flags, host), keepLast, keepEvery, apply, onPlan });
      await printResult(result, flags, host);
      if (!result.deleted && result.steps.some(({ keep }) => !keep)) host.log("Add --yes to delete them.");
    });
}
