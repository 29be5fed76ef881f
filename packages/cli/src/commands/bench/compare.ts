import type { Command } from "commander";
import { examples } from "../../arguments.ts";
import type { Host } from "../../host.ts";
import { addVerdictFlags, concludeReport, type VerdictFlags, verdictOptions } from "./shared-flags.ts";

export function addCompareCommand(bench: Command, host: Host): void {
  const compare = bench
    .command("compare")
    .summary("compare saved results, as a table for a pull request")
    .description(
      "Compare results saved by diag, hyperfine, pyperf, Google Benchmark, go test, pytest-benchmark, JMH, criterion, asv, vitest, BenchmarkDotNet or Skybison's runner. Exits 1 if anything is slower, or nothing could be compared.",
    )
    .argument("<baseline>", "a file of results, an archive or folder with one, or - for standard input")
    .argument("[candidate]", "another; without it, the first file's own candidates are compared")
    .option("--assume-steady", "make no allowance for a machine that drifted between the sides");
  addVerdictFlags(compare)
    .addHelpText("after", examples("diag bench compare main.json branch.json > comment.md"))
    .action(async (baseline: string, candidate: string | undefined, flags: VerdictFlags & { assumeSteady?: true }) => {
      const { compareResults, exportReport } = await import("@diag/bench-runner");
      const paths = candidate === undefined ? [baseline] : [baseline, candidate];
      const report = await compareResults(paths, {
        ...host.task,
        ...verdictOptions(flags),
        assumeSteady: flags.assumeSteady,
      });
      if (flags.json) host.printJson(report);
      else host.print(exportReport(report, "verdicts"));
      await concludeReport(report, flags, true, host);
    });
}
