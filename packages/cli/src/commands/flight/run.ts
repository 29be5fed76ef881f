import { inert, shellWords } from "@diag/terminal";
import type { Command } from "commander";
import { examples } from "../../arguments.ts";
import type { Host } from "../../host.ts";
import { milliseconds } from "./job-flags.ts";

const OUT_HELP = "the folder in which each run gets a new one; shared, on several nodes";
const PASSED_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2"] as const;

/** The commands that set a job up to leave evidence. */
export function addRunCommands(flight: Command, host: Host): void {
  flight
    .command("run")
    .description("start a job, and give the verdict when it stalls or fails")
    .argument("<command...>", "the launcher and its arguments, after --")
    .option("--out <dir>", OUT_HELP, "diag-flight")
    .option("--stall <seconds>", "how long without progress is a stall (default: 120)", milliseconds)
    .addHelpText("after", examples("diag flight run -- torchrun --nproc-per-node=8 train.py"))
    .action(async (command: string[], flags: { out: string; stall?: number }) => {
      const { formatAnalysis, runJob } = await import("@diag/flight-recorder");
      // Standard output is the job's.
      const report = (what: string, verdict: string, folder: string): void =>
        host.log(`\ndiag: the job ${what}. The evidence is in ${inert(folder)}\n${verdict}`);
      const { exitCode, folder, analysis, warnings } = await runJob(command, {
        outDir: flags.out,
        stallMs: flags.stall,
        stdout: process.stdout,
        stderr: process.stderr,
        onStart(kill) {
          // A terminal sends Ctrl-C to the job itself.
          for (const signal of PASSED_SIGNALS)
            process.on(signal, () => (signal === "SIGINT" && process.stdin.isTTY) || kill(signal));
        },
        onStall: (stalled, evidence) => report("has stalled", formatAnalysis(stalled), evidence),
      });
      if (analysis && analysis.status !== "healthy") report("failed", formatAnalysis(analysis), folder);
      for (const { message } of warnings) host.log(`diag: ${inert(message)}`);
      process.exitCode = exitCode;
    });

  flight
    .command("env")
    .description("print the settings with which a job leaves dumps and stacks when it fails")
    .option("--out <dir>", OUT_HELP, "diag-flight")
    .addHelpText("after", examples("diag flight env --out /shared/diag-flight"))
    .action(async (flags: { out: string }) => {
      const { dumpFolder, variables } = (await import("@diag/flight-recorder")).jobSettings(flags.out);
      const exports = Object.entries(variables).map(([name, value]) => `export ${name}=${shellWords([value])}`);
      host.print([shellWords(["mkdir", "-p", dumpFolder]), ...exports].join("\n"));
    });
}
