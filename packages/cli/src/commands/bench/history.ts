import type { BenchHistory } from "@diag/bench-runner";
import type { Command } from "commander";
import { examples } from "../../arguments.ts";
import type { Host } from "../../host.ts";
import { addVerdictFlags, type VerdictFlags, verdictOptions } from "./shared-flags.ts";

export function addHistoryCommand(bench: Command, host: Host): void {
  const history = bench
    .command("history")
    .summary("follow saved results over commits, and mark where they changed")
    .description("Follow saved results over commits, and mark where a benchmark's level changed.")
    .argument("<path...>", "files of results, or folders or archives of them");
  addVerdictFlags(history)
    .option("--fail-if-slower", "exit 1 if any benchmark's latest change is for the slower, or none can be judged")
    .addHelpText("after", examples("diag bench history results/ --html history.html"))
    .action(async (paths: string[], flags: VerdictFlags & { failIfSlower?: true }) => {
      const { followHistory, formatHistory, renderHistory } = await import("@diag/bench-runner");
      const result = await followHistory(paths, { ...host.task, ...verdictOptions(flags) });
      if (flags.json) host.printJson(result);
      else host.print(formatHistory(result, host.text));
      if (flags.html !== undefined) await host.writeReport("html", flags.html, renderHistory(result));
      if (flags.failIfSlower && failsGate(result, host)) host.markFinding();
    });
}

function failsGate({ tracks }: BenchHistory, host: Host): boolean {
  if (tracks.some(({ changes }) => changes.at(-1)?.verdict === "slower")) return true;
  // A benchmark that is new has too few results, and must not fail the others.
  if (tracks.some(({ undecided }) => undecided === "latest_failed" || undecided === "order_unknown")) return true;
  if (tracks.some(({ undecided }) => undecided !== "too_few_results")) return false;
  host.log("diag: the gate fails, since no benchmark has enough results to show a slowdown");
  return true;
}
