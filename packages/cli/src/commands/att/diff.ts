import { type Command, InvalidArgumentError } from "commander";
import { examples, wholeNumber } from "../../arguments.ts";
import type { Host } from "../../host.ts";
import {
  type AnalysisFlags,
  addAnalysisFlags,
  addInputFlags,
  analysisOptions,
  INPUT_HELP,
  type InputFlags,
  inputOptions,
} from "./flags.ts";

interface DiffFlags extends InputFlags, AnalysisFlags {
  readonly failAbove?: number;
  readonly top?: number;
}

const PER_SIDE_HELP = `
--kernel, --dispatch, --run, --code-index and --load-base hold for both inputs.
Give one twice to set it for the baseline and then for the candidate.`;

export function addDiffCommand(att: Command, host: Host): void {
  const command = att
    .command("diff")
    .description("say whether a change helped, and which instructions grew and shrank")
    .argument("<baseline>", INPUT_HELP)
    .argument("<candidate>", "the same, after the change")
    .option(
      "--fail-above <percent>",
      "exit 1 if the candidate is this much slower, beyond the noise, or a capture is unfit to tell",
      percentage,
    )
    .option("--top <n>", "how many instructions to print as grown, and as shrunk (default: 5)", wholeNumber);
  addInputFlags(addAnalysisFlags(command))
    .addHelpText("after", PER_SIDE_HELP)
    .addHelpText(
      "after",
      examples(
        "diag att diff before after --fail-above 5 --html diff.html",
        "diag att diff capture capture --dispatch 3 --dispatch 4",
      ),
    )
    .action(async (baseline: string, candidate: string, flags: DiffFlags) => {
      const { diffTraces, formatDiff, renderDiff } = await import("@diag/att-output");
      const diff = await diffTraces(baseline, candidate, {
        ...inputOptions(flags, "first"),
        ...analysisOptions(flags),
        candidate: inputOptions(flags, "last"),
        failAbovePercent: flags.failAbove,
        ...host.task,
      });
      if (flags.html !== undefined) await host.writeReport("html", flags.html, renderDiff(diff));
      if (flags.json) host.printJson({ ...diff, runs: diff.runs.map(({ pictures: _, ...run }) => run) });
      else host.print(formatDiff(diff, { ...host.text, top: flags.top }));
      if (diff.gate?.outcome === "failed") host.markFinding();
    });
}

function percentage(text: string): number {
  if (!/^(\d+\.?\d*|\.\d+)%?$/.test(text.trim())) throw new InvalidArgumentError("Expected a percentage, such as 5.");
  return Number.parseFloat(text);
}
