import { DiagError } from "@diag/calls";
import { shellWords } from "@diag/terminal";
import type { Command } from "commander";
import { examples, positiveNumber, wholeNumber } from "../../arguments.ts";
import type { Host } from "../../host.ts";
import { addNumberFlags, type NumberFlags, numbersOf } from "./printed-numbers.ts";
import { type MeasureFlags, measureOptions, percent } from "./shared-flags.ts";

interface BisectFlags extends MeasureFlags, NumberFlags {
  warmup?: number;
  prepare?: string;
}

export function addBisectCommand(bench: Command, host: Host): void {
  const bisect = bench
    .command("bisect")
    .summary("find the commit that made a command slower")
    .description(
      "Find the commit that made a command slower, in worktrees of its own. Exits 0 only if BAD is shown not to be slower.",
    )
    .usage("[options] <good> <bad> -- <command...>")
    .argument("<good>", "a revision that is fast")
    .argument("<bad>", "a later one that is slow")
    .argument("<command...>", "a program and its arguments, or one command in quotes")
    .option("--build <command>", "builds a commit; one that fails is passed over")
    .option("--cache-dir <dir>", "where builds are kept")
    .option("-w, --warmup <n>", "unmeasured runs of each commit", wholeNumber)
    .option("-p, --prepare <command>", "run before each run");
  addNumberFlags(bisect)
    .option("-M, --max-runs <n>", "at most this many rounds for one question (default: 400)", wholeNumber)
    .option("--timeout <seconds>", "fail a run that takes longer", positiveNumber)
    .option("--margin <percent>", "a slowdown within this is none (default: 2)", percent)
    .option("--confidence <level>", "the chance that the intervals hold (default: 0.95)", positiveNumber)
    .option("--save <file>", "save the samples as they are taken")
    .option("--resume [file]", "continue the search in the saved file")
    .option("--json", "print JSON")
    .option("-v, --verbose", "log each command to stderr")
    .addHelpText("after", examples("diag bench bisect v1.0 main --build make --resume search.json -- ./app --check"))
    .action(async (good: string, bad: string, words: string[], { build, cacheDir, ...flags }: BisectFlags) => {
      const { bisectCommits, formatBisection } = await import("@diag/bench-runner");
      const [number, another] = numbersOf(flags) ?? [];
      if (another) throw new DiagError("invalid_option", "bisect follows one number");
      const { marginPercent, confidence, maxRuns, timeoutSeconds, save, resume, onCommand } = measureOptions(
        flags,
        host,
      );
      const result = await bisectCommits({
        ...host.task,
        ...{ good, bad, build, cacheDir, number, warmup: flags.warmup, prepare: flags.prepare },
        ...{ marginPercent, confidence, maxRuns, timeoutSeconds, save, resume, onCommand },
        command: words.length === 1 ? String(words[0]) : shellWords(words),
      });
      if (flags.json) host.printJson(result);
      else host.print(formatBisection(result, host.text));
      if (result.status !== "no_slowdown") host.markFinding();
    });
}
